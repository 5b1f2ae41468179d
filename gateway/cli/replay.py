"""`replay`: what the gateway would have made of a recording."""

import argparse
import sys
from collections import Counter
from pathlib import Path

import msgspec
from tqdm import tqdm

from gateway.alerts.wording import Wording
from gateway.cli.describing import describe_learnt
from gateway.cli.reading import add_read_options, read_options
from gateway.config.loading import load_config
from gateway.model.changes import Record
from gateway.model.errors import InputError
from gateway.recordings.recording import read_recording
from gateway.recordings.replay import Replay
from gateway.recordings.times import parse_time
from gateway.store.writer import Store


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="an events or power CSV, a capture or a history")
    parser.add_argument("--until", metavar="TIME", help="run to this time, not to the last row")
    parser.add_argument("--events", action="store_true", help="list every event, as --json always does")
    add_read_options(parser)


def run(arguments: argparse.Namespace) -> int:
    config = msgspec.structs.replace(load_config(arguments.config), notify=())
    until = parse_time(arguments.until, config.zone) if arguments.until else None
    recording = read_recording(arguments.file, config, read_options(arguments))
    rows = [row for row in recording if until is None or row.time <= until]
    if recording and not rows:
        raise InputError(f"--until: {arguments.until} is before the first row of {arguments.file}.")
    if not rows:
        print(f"{arguments.file} holds no rows.", file=sys.stderr)
        return 0
    counts: Counter[str] = Counter()

    def print_json(record: Record) -> None:
        sys.stdout.write(msgspec.json.encode(record).decode() + "\n")

    def print_readable(record: Record) -> None:
        counts[record["type"]] += 1
        time = record.get("time", "")[:16].replace("T", " ")
        if record["type"] == "alert":
            tqdm.write(f"{time}  {record['kind']}, to the {record['audience']}: {record['message']}")
        elif record["type"] == "event" and arguments.events:
            tqdm.write(f"{time}  {record['device']} {record['event']}")

    store = Store.in_memory()
    replay = Replay(config, store, rows[0].time, print_json if arguments.json else print_readable)
    replay.play(tqdm(rows, unit=" rows", unit_scale=True, leave=False, delay=1, disable=arguments.json or None))
    replay.run_until(until or rows[-1].time)
    if not arguments.json:
        for line in describe_learnt(replay.monitor.nights.learnt, store.months(), Wording(config)):
            print(line)
        print(f"\nEvents: {counts['event']}. Days: {counts['day']}. Alerts: {counts['alert']}.")
    if (listener := replay.monitor.listener).bad_payloads:
        print(f"Bad payloads: {listener.bad_payloads}. The last: {listener.last_bad}", file=sys.stderr)
    return 0
