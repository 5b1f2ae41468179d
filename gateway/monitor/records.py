"""The records that `replay` prints and MQTT carries, but for those of alerts."""

from zoneinfo import ZoneInfo

from gateway.model.changes import Record
from gateway.model.days import DayRecord
from gateway.model.events import Event
from gateway.model.months import MonthRecord
from gateway.model.time import clock_text, iso

_MONTH_FIELDS = ("month", "chi2", "df", "threshold", "significant", "confident", "changed")
_MATRIX_FIELDS = ("reference_months", "merged_months", "reference_counts", "counts")


def event_record(event: Event, deadline: float | None, zone: ZoneInfo) -> Record:
    record: Record = {
        "type": "event",
        "time": iso(event.time, zone),
        "device": event.device,
        "event": event.kind.value,
        "deadline": None if deadline is None else iso(deadline, zone),
    }
    return record | {"undated": True} if event.undated else record


def day_record(day: DayRecord) -> Record:
    return {"type": "day", "day": str(day.day), "day_type": day.day_type, "unusual": day.unusual, "seen": day.seen}


def month_record(month: MonthRecord) -> Record:
    slots = [{"device": s.device, "start": clock_text(s.start), "end": clock_text(s.end)} for s in month.slots]
    return {"type": "month", **{name: getattr(month, name) for name in _MONTH_FIELDS + _MATRIX_FIELDS}, "slots": slots}
