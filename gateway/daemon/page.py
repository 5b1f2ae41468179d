"""Serves the page from the daemon, whose threads may only ask the loop."""

import logging
from collections.abc import Callable
from copy import copy

from gateway.daemon.host import Host
from gateway.model.commands import Command, Outcome
from gateway.model.findings import AlertKind, Finding, phrase
from gateway.model.readings import DeviceState
from gateway.model.status import Status

PAGE = "page"

log = logging.getLogger(__name__)


class Backend:
    def __init__(self, host: Host) -> None:
        self._host, self._call = host, host.loop.call

    def now(self) -> float:
        return self._call(self._host.now)

    def status(self) -> Status:
        return self._call(lambda: self._host.monitor.status(self._host.now()))

    def devices(self) -> dict[str, DeviceState]:
        return self._call(lambda: {key: copy(state) for key, state in self._host.monitor.listener.states.items()})

    def unseen(self) -> frozenset[str]:
        return self._host.monitor.listener.unseen

    def obey(self, command: Command, via: str) -> Outcome:
        return self._call(lambda: self._host.obey(command, via))


def serve_page(host: Host) -> Callable[[], None]:
    """Returns what stops it. A page that cannot be served is a fault to report, and no reason to stop watching."""
    config, faults, stop = host.monitor.config, [], lambda: None
    if config.web.enabled:
        from gateway.web.server import start_page

        try:
            stop = start_page(config, Backend(host)).stop
        except OSError as error:
            log.error("Cannot serve the page on %s:%d: %s.", config.web.host, config.web.port, error)
            faults.append(Finding(kind=AlertKind.DEVICE_FAULT, key=PAGE, text=[phrase("alerts.page_failed")]))
    host.monitor.report(PAGE, faults, host.now())
    return stop
