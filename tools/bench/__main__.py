"""Prints each table as Markdown once it is measured."""

import argparse
import compileall
import os
import re
import socket
import subprocess
import sys
from functools import partial

from gateway.demo.resident import DEVICES
from tests.daemons import ROOT
from tests.mosquitto import program
from tools.bench import day, history, streams
from tools.bench.rig import Recipient, broker_in_scratch
from tools.bench.subjects import Gateway, HomeAssistant

STREAMS = {"burst": streams.burst, "paced": streams.paced, "kill": streams.kill, "start": streams.start}
OWN = {"memory": history.memory, "commands": history.without_history}
PARTS = [*STREAMS, *OWN, "day", "history"]


def main():
    parser = argparse.ArgumentParser(prog="python -m tools.bench", description="Measure the daemon and the commands.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: all of {', '.join(PARTS)}")
    parser.add_argument("--home-assistant", metavar="PYTHON", help="compare with the Home Assistant that this imports")
    parser.add_argument("--mosquitto", action="append", metavar="PROGRAM", help="the burst is run on each one given")
    parser.add_argument("--days", type=int, nargs="+", default=[30, 365, 3650], help="lengths of history")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}")
    if arguments.home_assistant:
        _leave_the_network()
    compileall.compile_dir(ROOT / "gateway", quiet=1)  # As an installation does.
    brokers = arguments.mosquitto or [program("mosquitto", "apt-get install mosquitto")]
    gateway = partial(Gateway, recipient=Recipient())
    flat, subjects = partial(gateway, devices=DEVICES), {Gateway.name: gateway}
    if arguments.home_assistant:
        subjects[HomeAssistant.name] = partial(HomeAssistant, python=arguments.home_assistant)
    for part in arguments.parts or PARTS:
        for broker in brokers if part == "burst" else brokers[:1]:
            if part in STREAMS:
                columns = {name: _measure(STREAMS[part], subject, broker) for name, subject in subjects.items()}
            else:
                trials = _own_trials(part, arguments.days)
                columns = {name: _measure(trial, flat, broker) for name, trial in trials.items()}
            _print_table(f"{part}, Mosquitto {_version(broker)}, load {os.getloadavg()[0]:.1f}", columns)


def _own_trials(part, lengths):
    """By the title of their column."""
    if part == "history":
        return {f"{days} days": partial(history.with_history, days=days) for days in lengths}
    if part == "day":
        return {"All": day.real_day, "Without SQLite's index file": partial(day.real_day, write_back=False)}
    return {Gateway.name: OWN[part]}


def _leave_the_network():
    """Home Assistant looks for other hosts by itself, so everything runs again where there is only loopback."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", sys.executable, "-m", __package__, *sys.argv[1:]])
    subprocess.run([program("ip", "apt-get install iproute2"), "link", "set", "lo", "up"], check=True)


def _measure(trial, make_subject, binary):
    with broker_in_scratch(binary) as broker, make_subject(broker) as subject:
        return trial(subject)


def _version(binary):
    usage = subprocess.run([binary, "-h"], capture_output=True, text=True, check=False).stdout
    return re.search(r"version (\S+)", usage)[1]


def _print_table(title, columns):
    compared = HomeAssistant.name in columns
    rows = [[title, *columns, *["Ratio"] * compared], ["---"] * (1 + len(columns) + compared)]
    for name in next(iter(columns.values())):
        values = [column[name] for column in columns.values()]
        ratio = [_shown(values[0] / values[1]) if values[1] else ""] if compared else []
        rows.append([name, *map(_shown, values), *ratio])
    print(*(f"| {' | '.join(row)} |" for row in rows), "", sep="\n", flush=True)


def _shown(value):
    if isinstance(value, tuple):
        return ", ".join(f"{each:.0f}" for each in value)
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


main()
