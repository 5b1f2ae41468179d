"""A caregiver's answers on the command line: `acknowledge`, `fine`, `away`, `back` and the others."""

import argparse
import json
import sys
from datetime import date

import msgspec

from gateway.alerts.wording import Wording
from gateway.cli.asking import config_in_force, request
from gateway.daemon.control import Obey
from gateway.model.commands import Outcome, parse_command
from gateway.model.errors import InputError

_FIELDS = ("alert", "until", "since", "hours", "name", "day_type", "by")


def configure(parser: argparse.ArgumentParser) -> None:
    command = parser.get_default("command")
    if command in ("acknowledge", "fine"):
        parser.add_argument("alert", nargs="?", type=int, metavar="ALERT", help="its number, as 'status' shows it")
    if command == "name":
        parser.add_argument("name", metavar="NAME", help="such as 'ill'")
        parser.add_argument("--day-type", type=int, metavar="N", help="as 'status --learnt' shows it")
    if command in ("away", "visitors", "name"):
        last = "a week later" if command == "away" else "the first"
        parser.add_argument("--since", type=_day, metavar="YYYY-MM-DD", help="the first day, which may lie in the past")
        parser.add_argument("--until", type=_day, metavar="YYYY-MM-DD", help=f"the last day (default: {last})")
    if command == "pause":
        parser.add_argument("--hours", type=float, help="default: 4")
    parser.add_argument("--by", metavar="WHO", help="your name, for the record and for the other caregivers")


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2027-08-15") from None


def run(arguments: argparse.Namespace) -> int:
    config = config_in_force(arguments.config)
    given = {name: value for name in _FIELDS if (value := getattr(arguments, name, None)) is not None}
    command = parse_command(msgspec.json.encode({"command": arguments.command.replace("-", "_"), **given}))
    outcome, running = request(config, Obey(command), Outcome)
    message = Wording(config).sentences([outcome.text])
    if not outcome.ok:
        raise InputError(message)
    print(json.dumps({"ok": True, "message": message}) if arguments.json else message)
    if not running:
        print("The daemon is not running; the others are told when it starts.", file=sys.stderr)
    return 0
