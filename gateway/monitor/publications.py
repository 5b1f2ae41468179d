"""The records that wait for the broker."""

import json
from collections.abc import Iterable

from gateway.model.alerts import Publication
from gateway.model.changes import Changes, Record
from gateway.monitor.state import MonitorState

MOST_WAITING = 500
"""While the broker is away, the oldest records give way."""
PROMPT = "prompt"
"""The topic of a publication that stands for the configured prompt to the resident."""
_TOPICS = {"alert": "alert", "alert_update": "alert", "month": "month", "day": "day"}


class Publications:
    def __init__(self, waiting: Iterable[Publication], own: MonitorState, changes: Changes) -> None:
        self.waiting = {each.id: each for each in waiting}
        self._own, self._changes = own, changes

    def add_record(self, record: Record) -> None:
        topic = _TOPICS[record["type"]]
        self.add(topic, json.dumps(record, ensure_ascii=False), retain=topic != "alert")

    def add(self, topic: str, payload: str, retain: bool) -> None:
        outdated = [each.id for each in self.waiting.values() if retain and each.topic == topic]
        for number in outdated or list(self.waiting)[:-MOST_WAITING]:
            self.remove(number)
        number = self._own.last_publication = self._own.last_publication + 1
        self.waiting[number] = self._changes.publications[number] = Publication(number, topic, payload, retain)

    def remove(self, number: int) -> None:
        if self.waiting.pop(number, None):
            self._changes.publications[number] = None
