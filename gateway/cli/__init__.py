"""The commands. Each is a module with `configure` and `run`, imported only when called, so that all start quickly."""

import argparse
import gc
import logging
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from gateway import __version__
from gateway.model.errors import InputError

DEFAULT_CONFIG = Path("/etc/adl-gateway/home.yaml")


class Entry(NamedTuple):
    summary: str
    config: bool = True
    json: bool = True
    module: str | None = None


COMMANDS = {
    "run": Entry("Run the daemon in the foreground", json=False),
    "demo": Entry("Run the daemon on a simulated flat", config=False, json=False),
    "status": Entry("Show how things stand"),
    "check": Entry("Validate the configuration"),
    "reload": Entry("Make the daemon take up the edited configuration", json=False),
    "schema": Entry("Print the configuration's JSON Schema or a commented example", config=False, json=False),
    "discover": Entry("Draft the device map from what the broker knows"),
    "watch": Entry("Show readings and events live"),
    "doctor": Entry("Name whatever would make the gateway miss something"),
    "test-alert": Entry("Send a test message to every recipient", module="test_alert"),
    "acknowledge": Entry("Say that you are looking into an alert", module="answer"),
    "fine": Entry("Say that an alert was needless", module="answer"),
    "away": Entry("Set an absence, also for past days", module="answer"),
    "visitors": Entry("Keep days with visitors out of learning", module="answer"),
    "pause": Entry("Record nothing for some hours", module="answer"),
    "back": Entry("End an absence, a visit or a pause", module="answer"),
    "new-normal": Entry("Accept the present routine as the reference", module="answer"),
    "name": Entry("Name a day type or a period, to hear when such days return", module="answer"),
    "report": Entry("Write a printable report of trends", json=False),
    "replay": Entry("Run a recording through the gateway; store and send nothing"),
    "import": Entry("Add a recording to the history", module="importing"),
    "export": Entry("Write the history as an events CSV", json=False),
    "backup": Entry("Back up the database and the configuration"),
    "restore": Entry("Take up a backup", json=False),
    "erase": Entry("Delete all history and its backups", json=False),
    "chi2": Entry("Run the published test on a table of counts", config=False),
    "compare": Entry("Cluster several homes", config=False),
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="adl-gateway", description=sys.modules["gateway"].__doc__)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, entry in COMMANDS.items():
        command = commands.add_parser(name, help=entry.summary, description=f"{entry.summary}.")
        if argv[:1] == [name]:
            _configure(command, name, entry)
    arguments = parser.parse_args(argv)
    logging.basicConfig(format="%(message)s")
    try:
        status = int(arguments.run(arguments))
        sys.stdout.flush()
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains again at exit.
        return 1
    except OSError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 1
    except Exception as error:
        if not hasattr(cause := getattr(error, "orig", error), "sqlite_errorcode"):
            raise
        print(f"The database: {cause}. Check the free space; the daemon replaces a damaged file.", file=sys.stderr)
        return 1
    return status


def _configure(parser: argparse.ArgumentParser, name: str, entry: Entry) -> None:
    # The analysis works on small arrays, where a pool of threads costs more than it gives.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(10_000)  # At the default of 700, a fifth of a start goes on looking for garbage among new modules.
    module = import_module(f"gateway.cli.{entry.module or name}")
    parser.set_defaults(run=module.run, command=name)
    if entry.config:
        parser.add_argument("--config", type=Path, default=DEFAULT_CONFIG, metavar="FILE", help="default: %(default)s")
    if entry.json:
        parser.add_argument("--json", action="store_true", help="print JSON")
    module.configure(parser)
