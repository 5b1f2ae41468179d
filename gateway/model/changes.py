"""What the monitor has decided since the last commit."""

from typing import Any

from msgspec import Struct

from gateway.model.alerts import Alert, Delivery, Publication
from gateway.model.commands import Answer
from gateway.model.days import DayRecord
from gateway.model.events import Event
from gateway.model.months import MonthRecord
from gateway.model.night import Learnt
from gateway.model.periods import Period

Record = dict[str, Any]
"""A line of `replay --json`, which is also a message on MQTT."""


class Changes(Struct):
    """Stored in one transaction, so that an alert never exists without its cause or its deliveries."""

    events: list[Event] = []
    periods: list[Period] = []
    alerts: dict[int, Alert] = {}
    deliveries: dict[int, Delivery | None] = {}
    """`None` stands for one that is done with."""
    publications: dict[int, Publication | None] = {}
    answers: list[Answer] = []
    days: list[DayRecord] = []
    months: list[MonthRecord] = []
    learnt: list[Learnt] = []
    """Only the last counts."""
    state: dict[str, object] = {}
    """Small documents by name. One that has not changed is not written again."""

    def __bool__(self) -> bool:
        return any(getattr(self, name) for name in self.__struct_fields__)

    def clear(self) -> None:
        for name in self.__struct_fields__:
            getattr(self, name).clear()
