"""`demo`: the real daemon on an embedded broker, with a simulated resident who has lived there for months."""

import argparse
import signal
from contextlib import suppress
from importlib.util import find_spec
from typing import get_args

from gateway.config.settings import Language, Web
from gateway.model.errors import InputError

_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--language", choices=get_args(Language), default="en", help="of the page and of alerts")
    parser.add_argument(
        "--port", type=int, default=Web().port, help="for the page (%(default)s); a free one if this is taken or 0"
    )
    parser.epilog = "Everything stays on this machine, and is deleted when Ctrl-C stops the demo."


def run(arguments: argparse.Namespace) -> int:
    if not find_spec("amqtt"):
        raise InputError("The demo needs its own broker. In the checkout, run: make demo, or: pip install '.[demo]'")
    from gateway.cli.demo_tour import give_tour

    for stop in _STOPS:
        signal.signal(stop, _stop_once)
    with suppress(KeyboardInterrupt):
        give_tour(arguments.language, arguments.port)
    print("\nThe demo has stopped, and its data is deleted.")
    return 0


def _stop_once(*_: object) -> None:
    """`make` passes on a signal that has reached us already, and the second must not cut the clearing up short."""
    for stop in _STOPS:
        signal.signal(stop, signal.SIG_IGN)
    raise KeyboardInterrupt
