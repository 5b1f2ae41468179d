"""Wattages with a decimal point or comma. All of a file are read together, since one can tell the mark for all."""

import re
from collections.abc import Sequence

from gateway.recordings.options import DecimalMark
from gateway.recordings.table import RowError, quoted

NO_READING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "none", "null", "unavailable", "unknown"})
_MARKS: dict[DecimalMark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}  # decimal, thousands
_PATTERNS = {
    mark: re.compile(rf"[+-]?(?=.?\d)([1-9]\d{{0,2}}([{thousands}]\d{{3}})+|\d{{,12}})([{decimal}]\d*)?(e[+-]?\d\d?)?")
    for mark, (decimal, thousands) in _MARKS.items()
}


def read_watts(texts: Sequence[str], lines: Sequence[int], given: DecimalMark | None) -> list[float | None]:
    """None stands for a cell that holds no reading."""
    marks = {given} if given else set(_MARKS)
    readings: dict[str, dict[DecimalMark, float]] = {}
    for text, line in zip(texts, lines, strict=True):
        if text in readings or text.lower() in NO_READING:
            continue
        readings[text] = _readings(text)
        if not readings[text]:
            raise RowError(line, f"{quoted(text)} is not a number of watts.")
        marks &= readings[text].keys()
        if not marks:
            source = f"--decimal-mark {given}" if given else "the numbers above it"
            raise RowError(line, f"{quoted(text)} has another decimal mark than {source}.")
    watts: dict[str, float] = {}
    for text, reading in readings.items():
        watts[text], *others = {reading[mark] for mark in marks}
        if others:
            choices = " or ".join(f"--decimal-mark {mark} for {reading[mark]:g} W" for mark in _MARKS)
            line = lines[texts.index(text)]
            raise RowError(line, f"{quoted(text)} is ambiguous, and no other row tells. Give {choices}.")
    return [watts.get(text) for text in texts]


def _readings(text: str) -> dict[DecimalMark, float]:
    bare = re.sub(r"\s|['’]", "", text.lower().replace("−", "-")).removesuffix("w")
    return {
        mark: float(bare.replace(thousands, "").replace(decimal, "."))
        for mark, (decimal, thousands) in _MARKS.items()
        if _PATTERNS[mark].fullmatch(bare)
    }
