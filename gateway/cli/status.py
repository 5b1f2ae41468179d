"""`status`: how things stand."""

import argparse
from collections.abc import Iterator

import msgspec

from gateway.alerts.wording import Wording
from gateway.cli.asking import config_in_force, request, require_history
from gateway.config.settings import Config
from gateway.daemon.control import GetStatus
from gateway.model.status import Status
from gateway.monitor.overview import uncovered


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--learnt", action="store_true", help="also show time slots, months and day types")
    parser.add_argument("--all", action="store_true", help="list every flat that reports to this broker")


def run(arguments: argparse.Namespace) -> int:
    if arguments.all:
        from gateway.cli.flats import list_all

        return list_all(arguments.config, arguments.json)
    config = config_in_force(arguments.config)
    require_history(config)
    status, running = request(config, GetStatus(), Status)
    if arguments.json:
        print(msgspec.json.encode({**msgspec.to_builtins(status), "running": running}).decode())
        return 0
    print(*_lines(status, running, config), sep="\n")
    if arguments.learnt:
        from gateway.cli.describing import describe_learnt
        from gateway.store.reader import reading

        with reading(config.data_dir) as reader:
            print(*describe_learnt(reader.learnt(), reader.months(12), Wording(config)), sep="\n")
    return 0


def _lines(status: Status, running: bool, config: Config) -> Iterator[str]:
    yield f"{status.home}: {status.message if running else 'The daemon is not running, so nobody is watching.'}"
    last = status.last_sign_of_life
    yield f"  Last sign of life  {f'{last.time:%a %d %b %H:%M}, {last.device}' if last else 'none yet'}"
    if status.deadline:
        yield f"  Deadline           {status.deadline:%a %d %b %H:%M}"
    for mode in status.modes:
        yield f"  {mode.kind.capitalize():18} {mode.since:%a %d %b %H:%M} to {mode.until:%a %d %b %H:%M}"
    yield f"  Last backup        {f'{status.last_backup:%a %d %b %H:%M}' if status.last_backup else 'none yet'}"
    if status.bad_payloads:
        yield f"  Bad payloads       {status.bad_payloads} since the start"
    for title, alerts in (("Alert", status.alerts), ("Fault", status.faults)):
        for alert in alerts:
            seen = "" if alert.acknowledged_by is None else ", acknowledged"
            yield f"{title} {alert.id} ({alert.severity}{seen}): {alert.message}"
    for gap in (*status.unreachable, *map(Wording(config).say, uncovered(config))):
        yield f"Not covered: {gap}"
