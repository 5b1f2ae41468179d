"""`restore`: takes up a backup, also on a new card."""

import argparse
import os
import time
from pathlib import Path

from gateway.cli.asking import lock
from gateway.config.last_good import CONFIG_FILE
from gateway.config.loading import SECRETS_FILE, load_config, parse_config
from gateway.config.settings import Config
from gateway.model.errors import InputError
from gateway.store.backups import restore, settings_in


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a file that 'backup' or the daemon wrote")
    parser.add_argument("--keep-config", action="store_true", help="take only the history, not the configuration")


def run(arguments: argparse.Namespace) -> int:
    os.umask(0o077)
    path: Path = arguments.config
    files = {} if arguments.keep_config else settings_in(arguments.file, (CONFIG_FILE, SECRETS_FILE))
    config = _config_of(files, path) if files else load_config(path)
    with lock(config):
        former = restore(arguments.file, config.data_dir, time.time())
        for name, content in files.items():
            _put(path if name == CONFIG_FILE else path.with_name(name), content)
    print(f"Restored {arguments.file}." + (f" The former database is in {former}." if former else ""))
    return 0


def _config_of(files: dict[str, bytes], path: Path) -> Config:
    path.parent.mkdir(parents=True, exist_ok=True)
    secrets = path.with_name(f".restored-{SECRETS_FILE}")
    try:
        secrets.write_bytes(files.get(SECRETS_FILE, b""))
        return parse_config(files.get(CONFIG_FILE, b""), path, secrets)
    except InputError as error:
        raise InputError(
            f"The backup's configuration does not fit here; mend that, or use --keep-config.\n{error}"
        ) from None
    finally:
        secrets.unlink(missing_ok=True)


def _put(path: Path, content: bytes) -> None:
    if path.exists() and path.read_bytes() != content:
        former = path.replace(path.with_name(f"{path.name}.before-restore"))
        print(f"The former {path.name} is now {former}.")
    path.write_bytes(content)
