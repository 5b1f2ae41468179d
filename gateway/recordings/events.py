"""The events of any recording, and events as a CSV that reads back the same."""

import csv
from collections.abc import Iterable
from datetime import datetime
from operator import attrgetter
from pathlib import Path
from typing import TextIO
from zoneinfo import ZoneInfo

from gateway.config.settings import Config
from gateway.devices.listener import Listener
from gateway.model.events import Event, Message
from gateway.model.time import HOUR
from gateway.recordings.columns import Form
from gateway.recordings.names import as_text
from gateway.recordings.options import DEFAULTS, ReadOptions
from gateway.recordings.recording import read_recording


def read_events(path: Path, config: Config, options: ReadOptions = DEFAULTS) -> list[Event]:
    """In order of time. A use that is still going on at the last row has no end."""
    listener = Listener(config, {})
    recording = read_recording(path, config, options)
    events = []
    for row in recording:
        if isinstance(row, Event):
            events.append(row)
        else:
            events += listener.advance(row.time)
            events += listener.hear(row) if isinstance(row, Message) else listener.read(row)
    if recording:
        # A use whose wattage has fallen is only waiting for its merge gap, which is six hours at most.
        last = recording[-1].time
        events += [event for event in listener.advance(last + 6 * HOUR) if event.time <= last]
    return sorted(events, key=attrgetter("time"))


def write_events(events: Iterable[Event], file: TextIO, zone: ZoneInfo) -> None:
    """A fourth column, `undated`, appears only where an event needs it."""
    events = list(events)
    header = [*Form.EVENTS.value, *["undated"] * any(event.undated for event in events)]
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(header)
    for event in events:
        row = _stamp(event.time, zone), as_text(event.device), event.kind, "yes" if event.undated else ""
        writer.writerow(row[: len(header)])


def _stamp(time: float, zone: ZoneInfo) -> str:
    milliseconds = round(time * 1000)
    moment = datetime.fromtimestamp(milliseconds / 1000, zone)
    return moment.isoformat(timespec="milliseconds" if milliseconds % 1000 else "seconds")
