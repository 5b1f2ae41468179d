"""`export`: the history as an events CSV on standard output."""

import argparse
import sys

from gateway.cli.asking import config_in_force, require_history
from gateway.model.time import NEVER
from gateway.recordings.events import write_events
from gateway.recordings.times import parse_time
from gateway.store.reader import reading


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--since", metavar="TIME", help="leave out earlier events")
    parser.add_argument("--until", metavar="TIME", help="leave out events from this time on")


def run(arguments: argparse.Namespace) -> int:
    config = config_in_force(arguments.config)
    require_history(config)
    start = parse_time(arguments.since, config.zone) if arguments.since else -NEVER
    end = parse_time(arguments.until, config.zone) if arguments.until else NEVER
    with reading(config.data_dir) as reader:
        write_events(reader.events(start, end), sys.stdout, config.zone)
    return 0
