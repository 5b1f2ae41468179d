"""How a command reaches the monitor: through the daemon, or by taking its place where none runs."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeVar

import msgspec

from gateway.config.last_good import in_force
from gateway.config.settings import Config
from gateway.daemon.control import GetStatus, Import, Obey, ask
from gateway.model.errors import InputError

if TYPE_CHECKING:
    from gateway.monitor.core import Monitor
    from gateway.store.writer import Store

T = TypeVar("T")


def config_in_force(path: Path) -> Config:
    settings = in_force(path)
    if settings.errors:
        print(f"{path} has errors ('check' lists them); using the last good configuration.", file=sys.stderr)
    return settings.config


def request(config: Config, what: GetStatus | Obey | Import, kind: type[T]) -> tuple[T, bool]:
    """The result, and whether a running daemon gave it."""
    if (reply := ask(config.data_dir, what)) is not None:
        return msgspec.json.decode(reply, type=kind), True
    from gateway.daemon.requests import answer

    with own_monitor(config) as (monitor, store):
        return msgspec.convert(answer(what, monitor, store, time.time()), kind), False


def lock(config: Config) -> IO[str]:
    from gateway.store.database import take_lock

    if held := take_lock(config.data_dir):
        return held
    raise OSError(f"The daemon is using {config.data_dir}. Stop it first: systemctl stop adl-gateway")


def require_history(config: Config) -> None:
    if not (config.data_dir / "gateway.db").exists():
        raise InputError(
            f"There is no history in {config.data_dir} yet: the daemon has not run, and nothing was imported."
        )


@contextmanager
def own_monitor(config: Config) -> Iterator[tuple["Monitor", "Store"]]:
    """The time since the daemon stopped stays unseen."""
    from gateway.daemon.keeper import Keeper
    from gateway.monitor.core import Monitor
    from gateway.store.database import DamagedError

    now = time.time()
    with lock(config):
        try:
            store = Keeper(config).store
        except DamagedError:
            raise OSError(
                "The database is empty or gone, but there are backups: 'restore' or the daemon takes one up."
            ) from None
        with closing(store):
            monitor = Monitor(config, store, now)
            monitor.start_blind(now)
            yield monitor, store
            store.commit(monitor.checkpoint(now))
