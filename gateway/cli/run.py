"""`run`: the daemon, in the foreground."""

import argparse
import signal
from contextlib import suppress

from gateway.daemon.logs import log_for_years
from gateway.daemon.service import Service
from gateway.model.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "SIGHUP takes up an edited configuration; SIGTERM or Ctrl-C stops."


def run(arguments: argparse.Namespace) -> int:
    log_for_years()
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    return serve(Service(arguments.config))


def serve(service: Service) -> int:
    def reload() -> None:
        with suppress(InputError):  # The daemon has logged it and told the technician.
            service.reload()

    signal.signal(signal.SIGHUP, lambda *_: service.loop.post(reload))
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: service.stop())
    service.run()
    return 0
