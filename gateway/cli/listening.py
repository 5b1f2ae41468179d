"""The option of every command that listens to the broker for a while."""

from argparse import ArgumentParser, ArgumentTypeError

from gateway.model.time import DAY


def add_seconds(parser: ArgumentParser, default: float | None) -> None:
    told = "until Ctrl-C" if default is None else f"{default:g}"
    parser.add_argument("--seconds", type=seconds, default=default, help=f"how long to listen (default: {told})")


def seconds(text: str) -> float:
    if not 0 < float(text) <= DAY:
        raise ArgumentTypeError(f"expected more than 0 and at most {DAY}")
    return float(text)
