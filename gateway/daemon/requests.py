"""Answers a command's request: in the daemon or, where none runs, in the command's own process."""

from pathlib import Path

from gateway.daemon.control import GetStatus, Import, Obey
from gateway.model.changes import Changes
from gateway.monitor.core import Monitor
from gateway.store.importing import add_history, staged
from gateway.store.writer import Store


def answer(request: GetStatus | Obey | Import, monitor: Monitor, store: Store, now: float) -> object:
    """The caller commits before and after."""
    match request:
        case GetStatus():
            return monitor.status(now)
        case Obey():
            return monitor.obey(request.command, "command line", now)
        case Import():
            with store.writing():
                added = add_history(store, staged(Path(request.staged)))
                if added:
                    store.write(Changes(learnt=[monitor.nights.fresh_start(now)]))
            if added:
                monitor.nights.relearn(now)
            return added
