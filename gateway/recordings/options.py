"""What the user can say about a recording that the file itself leaves open."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]
RepeatedHour = Literal["first", "second"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    date_order: DateOrder | None = None
    repeated_hour: RepeatedHour | None = None
    """For times in the hour that autumn repeats, where the order of the rows does not tell."""
    decimal_mark: DecimalMark | None = None
    device_names: Mapping[str, str] = field(default_factory=dict)
    """From a name or a Home Assistant entity in the file to a device's key."""
    skip_unknown: bool = False


DEFAULTS = ReadOptions()
