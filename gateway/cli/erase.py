"""`erase`: deletes all that was recorded, for when consent ends."""

import argparse
import shutil
import sys
from pathlib import Path

from gateway.cli.asking import config_in_force, lock
from gateway.config.settings import Config
from gateway.daemon.home_assistant import discovery
from gateway.model.errors import InputError
from gateway.store.backup_files import backup_folder, backups_in
from gateway.store.database import files_of
from gateway.technician.connection import BrokerError, Connection

_RETAINED = ("status", "month", "day", "availability", "summary")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="do not ask")


def run(arguments: argparse.Namespace) -> int:
    config = config_in_force(arguments.config)
    with lock(config):
        if not arguments.yes:
            question = f"This deletes all history and backups for good. Type '{config.home.name}' to go on: "
            if not sys.stdin.isatty() or input(question).strip() != config.home.name:
                raise InputError("Nothing was deleted. To erase without being asked, add --yes.")
        for path in _recorded(config):
            (shutil.rmtree if path.is_dir() else Path.unlink)(path)
            print(f"Deleted {path}")
    left = [*_clear_broker(config)]
    if config.backup.directory and not config.backup.directory.is_dir():
        left.append(f"{config.backup.directory} is not there, so its backups remain. Plug it in and run this again.")
    print("Exports, reports, copies elsewhere and messages on phones are out of reach; delete those yourself.")
    if left:
        raise OSError("\n".join(left))
    return 0


def _recorded(config: Config) -> list[Path]:
    data, folder, home = config.data_dir, backup_folder(config), config.home.name
    backups = [*data.rglob("adl-gateway-*.zip"), *backups_in(folder, home), *folder.glob(f".partial-{home}.*")]
    paths = [*backups, *files_of(data), data / "page.key", *data.glob("set-aside-*"), *data.glob(".partial-*")]
    return [path for path in dict.fromkeys(paths) if path.exists()]


def _clear_broker(config: Config) -> list[str]:
    """A clean session under the daemon's name makes the broker drop what it has queued for it."""
    try:
        with Connection(config.mqtt, config.client_id) as connection:
            announced = [discovery(config)[0]] if config.mqtt.home_assistant else []
            for topic in (*announced, *(f"{config.topic}/{name}" for name in _RETAINED)):
                connection.publish(topic, "", qos=1, retain=True)
            list(connection.listen(0.5))
    except BrokerError as error:
        return [f"The last status and any queued messages remain on the broker. {error}"]
    return []
