"""The options of every command that reads a recording."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import get_args

from gateway.recordings.options import DateOrder, DecimalMark, ReadOptions, RepeatedHour


def add_read_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("where the file leaves something open")
    group.add_argument("--date-order", choices=get_args(DateOrder), help="the order of day, month and year")
    group.add_argument(
        "--repeated-hour", choices=get_args(RepeatedHour), help="which is meant where autumn repeats an hour"
    )
    group.add_argument("--decimal-mark", choices=get_args(DecimalMark), help="the decimal mark of wattages")
    group.add_argument(
        "--map",
        action="append",
        default=[],
        type=_pair,
        metavar="NAME=DEVICE",
        help="read a name or Home Assistant entity as this device; may be repeated",
    )
    group.add_argument("--skip-unknown", action="store_true", help="leave out rows of devices that are not configured")


def read_options(arguments: Namespace) -> ReadOptions:
    return ReadOptions(
        date_order=arguments.date_order,
        repeated_hour=arguments.repeated_hour,
        decimal_mark=arguments.decimal_mark,
        device_names=dict(arguments.map),
        skip_unknown=arguments.skip_unknown,
    )


def _pair(text: str) -> tuple[str, str]:
    name, _, key = text.rpartition("=")
    if not name.strip() or not key.strip():
        raise ArgumentTypeError("expected NAME=DEVICE, such as sensor.plug_3_power=kettle")
    return name.strip(), key.strip()
