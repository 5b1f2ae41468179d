"""`report`: trends over chosen months, as one printable file."""

import argparse
import sys
import time
from pathlib import Path
from typing import get_args

from gateway.cli.asking import config_in_force, require_history
from gateway.config.settings import Language
from gateway.model.errors import InputError
from gateway.model.time import Month, local_date
from gateway.store.reader import reading
from gateway.web.report import USUAL_MONTHS, file_name, recorded_months, render_report, usual_first


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="first", metavar="MONTH", help=f"such as 2026-07; default: {USUAL_MONTHS} months"
    )
    parser.add_argument("--to", dest="last", metavar="MONTH", help="default: the latest month on record")
    parser.add_argument("--language", choices=get_args(Language), help="default: the home's")
    parser.add_argument("--output", "-o", metavar="FILE", help="- for standard output; default: report-<months>.html")


def run(arguments: argparse.Namespace) -> int:
    config = config_in_force(arguments.config)
    first, last = _month("--from", arguments.first), _month("--to", arguments.last)
    require_history(config)
    with reading(config.data_dir) as reader:
        earliest, latest = recorded_months(config, reader, local_date(time.time(), config.zone))
        last = last or latest
        first = first or usual_first(earliest, last)
        report = render_report(config, reader, first, last, arguments.language).encode()
    if arguments.output == "-":
        sys.stdout.buffer.write(report)
        return 0
    path = Path(arguments.output or file_name(first, last))
    try:
        path.touch(mode=0o600)
        path.write_bytes(report)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another place with --output.") from None
    print(f"Wrote {path}, for {first} to {last}. Open it in a browser to read or print it.")
    return 0


def _month(option: str, text: str | None) -> Month | None:
    try:
        return None if text is None else Month.parse(text)
    except ValueError as error:
        raise InputError(f"{option}: {text!r} is not {error}.") from None
