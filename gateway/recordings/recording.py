"""A recording in any of its forms, which the content tells."""

from itertools import chain, islice
from operator import attrgetter
from pathlib import Path

from gateway.config.nodes import suggestion
from gateway.config.settings import Config, DeviceKind
from gateway.model.errors import InputError
from gateway.model.events import Event, EventKind, Message
from gateway.model.readings import Reading
from gateway.recordings.capture import read_capture
from gateway.recordings.columns import MAX_TITLE_ROWS, Columns, Form, read_columns
from gateway.recordings.home_assistant import read_history
from gateway.recordings.names import device_keys
from gateway.recordings.numbers import read_watts
from gateway.recordings.options import DEFAULTS, ReadOptions
from gateway.recordings.table import RowError, quoted, read_lines, rows_of
from gateway.recordings.times import read_times

__all__ = ["ReadOptions", "Recording", "read_recording"]

Recording = list[Event] | list[Reading] | list[Message]
_UNDATED = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


def read_recording(path: Path, config: Config, options: ReadOptions = DEFAULTS) -> Recording:
    """In order of time; rows of the same time keep their order."""
    lines = read_lines(path)
    start = list(islice(lines, MAX_TITLE_ROWS))
    recording: Recording
    try:
        if "".join(start).lstrip().startswith("{"):
            recording = read_capture(chain(start, lines), config.zone, options)
        else:
            recording = _from_table(read_columns(rows_of(chain(start, lines), path)), config, options)
    except RowError as error:
        raise InputError(f"{path}:{error}") from None
    recording.sort(key=attrgetter("time"))
    return recording


def _from_table(columns: Columns, config: Config, options: ReadOptions) -> list[Event] | list[Reading]:
    times = read_times(columns.times, columns.lines, config.zone, options)
    columns.times.clear()
    if columns.form is Form.HOME_ASSISTANT:
        return read_history(columns, times, config, options)
    keys = device_keys(columns, config, options)
    return (
        _events(columns, times, keys) if columns.form is Form.EVENTS else _power(columns, times, keys, config, options)
    )


def _events(columns: Columns, times: list[float], keys: dict[str, str]) -> list[Event]:
    kinds = {}
    for value in dict.fromkeys(columns.values):
        try:
            kinds[value] = EventKind(value.lower())
        except ValueError:
            hint = suggestion(value[:20], EventKind) or f" Choose from: {', '.join(EventKind)}."
            raise RowError(columns.lines[columns.values.index(value)], f"{quoted(value)} is no event.{hint}") from None
    for line, cell in columns.undated.items():
        if cell.lower() not in _UNDATED:
            raise RowError(line, f"'undated' is yes or empty, not {quoted(cell)}.")
    undated = {line for line, cell in columns.undated.items() if _UNDATED[cell.lower()]}
    return [
        Event(time, keys[name], kinds[value], line in undated)
        for line, time, name, value in zip(columns.lines, times, columns.names, columns.values, strict=True)
        if name in keys
    ]


def _power(
    columns: Columns, times: list[float], keys: dict[str, str], config: Config, options: ReadOptions
) -> list[Reading]:
    for name, key in keys.items():
        if config.devices[key].kind is not DeviceKind.PLUG:
            raise RowError(columns.lines[columns.names.index(name)], f"'{key}' is not a plug, so it has no watts.")
    wattages = read_watts(columns.values, columns.lines, options.decimal_mark)
    return [
        Reading(time, keys[name], watts)
        for time, name, watts in zip(times, columns.names, wattages, strict=True)
        if name in keys and watts is not None
    ]
