"""What the gateway has stored about its devices. Most sensors sleep through the few seconds that `doctor` listens."""

import time
from dataclasses import dataclass, field

from sqlalchemy.exc import DBAPIError

from gateway.config.settings import Config
from gateway.model.readings import DeviceState
from gateway.model.time import NEVER
from gateway.monitor.core import Monitor
from gateway.store.database import DATABASE, is_current
from gateway.store.reader import reading
from gateway.technician.advice import Advice


@dataclass(frozen=True)
class Memory:
    states: dict[str, DeviceState] = field(default_factory=dict)
    last_event: float | None = None
    advice: list[Advice] = field(default_factory=list)


def recall(config: Config) -> Memory:
    try:
        if not is_current(config.data_dir / DATABASE):
            return Memory()
        with reading(config.data_dir) as past:
            return Memory(Monitor(config, past, time.time()).listener.states, past.last_start_before(NEVER))
    except (DBAPIError, OSError) as error:
        cause = f"The database in {config.data_dir} cannot be read: {getattr(error, 'orig', error)}."
        fix = "Run this as the service's user. If the file is damaged, a restart takes up the last backup."
        return Memory(advice=[Advice("database", cause, fix)])
