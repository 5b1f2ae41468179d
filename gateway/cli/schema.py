"""Print the configuration's JSON Schema, or a commented example."""

from argparse import ArgumentParser, Namespace

from gateway.config.example import example_text
from gateway.config.schema import schema_text


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--example", action="store_true", help="print a commented configuration instead")


def run(arguments: Namespace) -> int:
    print(example_text() if arguments.example else schema_text(), end="")
    return 0
