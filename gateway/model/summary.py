"""The retained `summary` topic: as much of the status as may leave the flat for a care provider."""

from datetime import datetime
from typing import Self

from msgspec import Struct

from gateway.model.status import OpenAlert, State, Status


class Summary(Struct, frozen=True, kw_only=True):
    """The last sign of life and the deadline are left out: followed over time, they are the resident's every move.

    For the same reason a summary is published only when it differs from the one before.
    """

    version: str
    state: State
    alerts: list[OpenAlert]
    faults: list[OpenAlert]
    last_backup: datetime | None

    @classmethod
    def of(cls, status: Status) -> Self:
        return cls(**{name: getattr(status, name) for name in cls.__struct_fields__})
