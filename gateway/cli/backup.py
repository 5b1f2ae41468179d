"""`backup`: a copy of the database and the configuration, also while the daemon runs."""

import argparse
import json
import os
import time
from pathlib import Path

from gateway.cli.asking import require_history
from gateway.config.last_good import in_force
from gateway.daemon.control import GetStatus, ask
from gateway.model.errors import InputError
from gateway.store.backups import make_backup
from gateway.store.database import DamagedError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--to", type=Path, metavar="DIR", help="default: the configured folder, which is rotated")


def run(arguments: argparse.Namespace) -> int:
    settings = in_force(arguments.config)
    require_history(settings.config)
    if arguments.to and not arguments.to.absolute().parent.is_dir():
        raise InputError(f"--to: there is no folder {arguments.to.parent}. Is the drive plugged in and mounted?")
    ask(settings.config.data_dir, GetStatus())  # The daemon commits before it answers.
    os.umask(0o077)
    try:
        path = make_backup(settings.config, settings.files, time.time(), arguments.to)
    except DamagedError:
        raise OSError("The database is damaged, so no backup was made. 'restore' takes up an earlier one.") from None
    print(json.dumps({"file": str(path)}) if arguments.json else f"Wrote {path}. It holds the secrets too.")
    return 0
