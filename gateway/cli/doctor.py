"""`doctor`: whatever would make the gateway miss something, and how to mend it."""

import argparse

import msgspec

from gateway.cli.listening import add_seconds
from gateway.technician.advice import Level
from gateway.technician.doctor import examine


def configure(parser: argparse.ArgumentParser) -> None:
    add_seconds(parser, 5)
    parser.epilog = "The exit status is 1 if there is a problem, and 0 if there are only doubts and notes."


def run(arguments: argparse.Namespace) -> int:
    advice = examine(arguments.config, arguments.seconds)
    problems, doubts = (sum(each.level is level for each in advice) for level in (Level.PROBLEM, Level.DOUBT))
    for each in advice:
        subject = f"{each.device}: " if each.device else ""
        text = f"{each.level.upper():8} {subject}{each.cause}\n{'':8} {each.fix}"
        print(msgspec.json.encode(each).decode() if arguments.json else text)
    if not arguments.json:
        print(f"\nProblems: {problems or 'none found'}." + (f" Could not be checked: {doubts}." if doubts else ""))
    return 1 if problems else 0
