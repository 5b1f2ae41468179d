"""Finding the header of a CSV recording, and its columns by name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from itertools import islice
from operator import itemgetter

from gateway.model.rooms import plain_name
from gateway.recordings.table import RowError

MAX_TITLE_ROWS = 50
_SYNONYMS = {"timestamp": "time", "datetime": "time", "date_time": "time", "power": "watts", "entityid": "entity_id"}


class Form(Enum):
    """Each form with its columns for the time, the device and the value."""

    EVENTS = ("time", "device", "event")
    POWER = ("time", "device", "watts")
    HOME_ASSISTANT = ("last_changed", "entity_id", "state")


@dataclass
class Columns:
    form: Form
    lines: list[int] = field(default_factory=list)
    times: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    undated: dict[int, str] = field(default_factory=dict)
    """By line, the cells of the column `undated` that are not empty."""


def read_columns(rows: Iterator[tuple[int, list[str]]]) -> Columns:
    form, header, names = _header(rows)
    columns = Columns(form)
    pick = itemgetter(*map(names.index, form.value))
    day, undated = (names.index(name) if name in names else None for name in ("date", "undated"))
    needed, width = max(map(names.index, form.value)) + 1, len(header)
    shared: dict[str, str] = {}  # one object for each name and value, however many rows hold it
    for line, cells in rows:
        if cells == header or (cells[0].startswith("#") and not any(cells[needed - 1 :])):
            continue
        if len(cells) != width:
            if len(cells) < needed or any(cells[width:]):
                raise RowError(line, f"the header has {width} cells, and this row has {len(cells)}.")
            cells += [""] * (width - len(cells))
        time, name, value = pick(cells)
        columns.lines.append(line)
        columns.times.append(f"{cells[day]} {time}" if day is not None and _is_clock(time) else time)
        columns.names.append(shared.setdefault(name, name))
        columns.values.append(shared.setdefault(value, value))
        if undated is not None and cells[undated]:
            columns.undated[line] = cells[undated]
    return columns


def _is_clock(text: str) -> bool:
    return ":" in text[:3]


def _header(rows: Iterator[tuple[int, list[str]]]) -> tuple[Form, list[str], list[str]]:
    nearest = 0, 1, ""
    for line, cells in islice(rows, MAX_TITLE_ROWS + 1):
        names = [_column_name(cell) for cell in cells]
        for form in Form:
            missing = [name for name in form.value if name not in names]
            if repeated := [name for name in form.value if names.count(name) > 1 and not missing]:
                raise RowError(line, f"there are two columns for '{repeated[0]}'.")
            if not missing:
                return form, cells, names
            if len(form.value) - len(missing) > nearest[0]:
                nearest = len(form.value) - len(missing), line, f"the column '{missing[0]}' is missing"
    _, line, cause = nearest
    raise RowError(
        line,
        f"{cause or 'there is no header'}. A recording begins with time,device,event or time,device,watts, "
        "or is a history from Home Assistant or a capture by mosquitto_sub -F %j.",
    )


def _column_name(cell: str) -> str:
    name = plain_name(re.sub(r"^#|[(\[]w[)\]]$", "", cell.lower()))
    return _SYNONYMS.get(name, name)
