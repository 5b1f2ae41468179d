"""YAML nodes into typed settings.

The type that a setting wants decides how its text is read. YAML's own guesses never apply, so `on`, `0x1A2B` and
`07:30` stay what was typed. Every problem is collected with its line, so that one run shows them all.
"""

import difflib
import math
import re
from collections.abc import Callable, Iterable
from datetime import date
from enum import Enum
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Meta, Struct, structs
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from gateway.config.settings import Secret
from gateway.model.time import Hours, Month, TimeOfDay

Place = tuple[str | int, ...]
INVALID: Any = object()
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_MERGE = "tag:yaml.org,2002:merge"
_MAX_MERGE_DEPTH = 5
MAX_ENTRIES = 10_000


class TooManyEntriesError(Exception):
    """Aliases let a small file stand for billions of settings."""


def suggestion(word: str, known: Iterable[str]) -> str:
    spelt = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), spelt, n=1)
    return f" Did you mean '{spelt[close[0]]}'?" if close else ""


def _expecting(wanted: str, parse: Callable[[str], object]) -> Callable[[str], object]:
    def read(text: str) -> object:
        try:
            return parse(text)
        except (ValueError, KeyError, OSError, RuntimeError):
            raise ValueError(wanted) from None

    return read


def _whole(text: str) -> int:
    _finite(text)
    return int(text)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError
    return number


_SCALARS: dict[object, Callable[[str], object]] = {
    str: str,
    Secret: Secret,
    Path: _expecting("a path", lambda text: Path(text).expanduser()),
    int: _expecting("a whole number", _whole),
    float: _expecting("a number such as 4 or 2.5", _finite),
    bool: _expecting("true or false", lambda text: _TRUTH[text.lower()]),
    date: _expecting("a date such as 2026-03-01", date.fromisoformat),
    ZoneInfo: _expecting("a time zone such as Europe/Berlin", ZoneInfo),
    TimeOfDay: TimeOfDay.parse,
    Hours: Hours.parse,
    Month: Month.parse,
}


@cache
def hints_of(section: type) -> dict[str, Any]:
    return get_type_hints(section, include_extras=True)


def _holds_secret(hint: Any) -> bool:
    return hint is Secret or any(map(_holds_secret, get_args(hint)))


def _is_empty(node: Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"


class NodeReader:
    def __init__(self, folder: Path, secret: Callable[[str], str]) -> None:
        self.problems: list[tuple[int, str]] = []
        self.sections: dict[Place, Any] = {}
        """Every section that could be read, so that it can be checked further even though another could not."""
        self._lines: dict[Place, int] = {(): 1}
        self._folder, self._secret = folder, secret
        self._entries_left = MAX_ENTRIES
        self._unread: dict[Place, list[str]] = {}

    def refuse(self, place: Place, cause: str, line: int | None = None) -> Any:
        nearest = next(place[:depth] for depth in range(len(place), -1, -1) if place[:depth] in self._lines)
        name = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")
        problem = "".join(each if each.isprintable() else "?" for each in (f"{name}: {cause}" if name else cause))
        self.problems.append((line or self._lines[nearest], problem))
        return INVALID

    def unread_beside(self, place: Place) -> list[str]:
        """The settings that were refused in the section at or around `place`."""
        return self._unread.get(place if place in self.sections else place[:-1], [])

    def read(self, node: Node, wanted: Any, place: Place) -> Any:
        origin, arguments = get_origin(wanted), get_args(wanted)
        if origin is Annotated:
            return self._bounded(self.read(node, arguments[0], place), arguments[1:], place)
        if origin in (Union, UnionType):
            (present,) = (argument for argument in arguments if argument is not NoneType)
            # A password that begins with # or & reads as empty, and must not pass for no password.
            return None if _is_empty(node) and present is not Secret else self.read(node, present, place)
        if origin is tuple:
            return self._list(node, arguments[0], place)
        if origin is dict:
            entries = self._entries(node, place)
            values = {key: self.read(value, arguments[1], (*place, key)) for key, value in (entries or {}).items()}
            return INVALID if entries is None else {key: value for key, value in values.items() if value is not INVALID}
        if origin is None and issubclass(wanted, Struct):
            return self._section(node, wanted, place)
        return self._scalar(node, wanted, place)

    def _bounded(self, value: Any, limits: tuple[Meta, ...], place: Place) -> Any:
        for limit in limits if isinstance(value, int | float) else ():
            if limit.ge is not None and value < limit.ge:
                return self.refuse(place, f"{value:g} is too small; the least is {limit.ge:g}.")
            if limit.gt is not None and value <= limit.gt:
                return self.refuse(place, f"{value:g} is too small; it must be above {limit.gt:g}.")
            if limit.le is not None and value > limit.le:
                return self.refuse(place, f"{value:g} is too large; the most is {limit.le:g}.")
        return value

    def _count(self, entries: int) -> None:
        self._entries_left -= entries
        if self._entries_left < 0:
            raise TooManyEntriesError

    def _list(self, node: Node, item: Any, place: Place) -> Any:
        nodes = node.value if isinstance(node, SequenceNode) else [] if _is_empty(node) else [node]
        self._count(len(nodes))
        self._lines |= {(*place, index): each.start_mark.line + 1 for index, each in enumerate(nodes)}
        values = [self.read(each, item, (*place, index)) for index, each in enumerate(nodes)]
        return INVALID if any(value is INVALID for value in values) else tuple(values)

    def _entries(self, node: Node, place: Place, depth: int = 0) -> dict[str, Node] | None:
        if _is_empty(node):
            return {}
        if not isinstance(node, MappingNode) or depth > _MAX_MERGE_DEPTH:
            self.refuse(place, "expected 'key: value' pairs, with a space after each colon.")
            return None
        self._count(len(node.value))
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, value in sorted(node.value, key=lambda pair: pair[0].tag != _MERGE):
            if key.tag == _MERGE:
                sources = value.value if isinstance(value, SequenceNode) else [value]
                self._count(len(sources))
                for source in reversed(sources):
                    merged |= self._entries(source, place, depth + 1) or {}
            elif not isinstance(key, ScalarNode):
                self.refuse(place, "a key must be plain text.")
            else:
                first = self._lines.get((*place, key.value))
                self._lines[(*place, key.value)] = key.start_mark.line + 1
                if key.value in own:
                    self.refuse((*place, key.value), f"is given twice; the first is on line {first}.")
                own[key.value] = value
        return merged | own

    def _section(self, node: Node, section: type[Struct], place: Place) -> Any:
        entries = self._entries(node, place)
        if entries is None:
            return INVALID
        hints, values = hints_of(section), {}
        secrets = [name for name, hint in hints.items() if _holds_secret(hint)]
        for key, value in entries.items():
            if key in hints:
                values[key] = self.read(value, hints[key], (*place, key))
            elif (name := re.split("[:= ]", key)[0]) in hints and (name in secrets or ":" in key):
                self._lines[(*place, name)] = self._lines[(*place, key)]
                values[name] = self.refuse((*place, name), "needs a colon and a space before its value.")
            elif secrets and (_is_empty(value) or not re.fullmatch(r"[\w -]+", key)):
                cause = "holds text that is no setting. Put a value with a comma or a symbol in single quotes."
                self.refuse(place, cause, line=self._lines[(*place, key)])
            else:
                self.refuse((*place, key), f"no such setting.{suggestion(key, hints) or _listed(hints)}")
        required = [field.name for field in structs.fields(section) if field.required]
        for name in required:
            if name not in values:
                values[name] = self.refuse(place, f"'{name}' is missing.")
        if any(values[name] is INVALID for name in required):
            return INVALID
        self._unread[place] = [name for name, value in values.items() if value is INVALID]
        self.sections[place] = section(**{key: value for key, value in values.items() if value is not INVALID})
        return self.sections[place]

    def _scalar(self, node: Node, wanted: Any, place: Place) -> Any:
        if not isinstance(node, ScalarNode):
            return self.refuse(place, "expected one value. Put it in quotes if it begins with [ or {.")
        if _is_empty(node) or not node.value.strip():
            return self.refuse(place, "has no value. Put one that begins with #, & or !, or reads null, in quotes.")
        text = node.value
        if node.tag == "!secret":
            try:
                text = self._secret(text)
            except LookupError as error:
                return self.refuse(place, str(error.args[0]))
        elif node.tag.startswith("!"):
            return self.refuse(place, "put a value that begins with ! in quotes.")
        if re.search("[\0\ud800-\udfff]", text):
            return self.refuse(place, "holds a character that is not text. Use single quotes around a backslash.")
        if get_origin(wanted) is Literal or issubclass(wanted, Enum):
            choices = {str(choice): choice for choice in get_args(wanted) or wanted}
            if text.lower() in choices:
                return choices[text.lower()]
            return self.refuse(place, f"'{node.value}' is not known.{suggestion(text, choices) or _listed(choices)}")
        try:
            value = _SCALARS[wanted](text)
        except ValueError as error:
            hint = suggestion(text, available_timezones()) if wanted is ZoneInfo else ""
            return self.refuse(place, f"'{node.value[:60]}' is not {error}.{hint}")
        return self._folder / value if isinstance(value, Path) else value


def _listed(names: Iterable[str]) -> str:
    return f" Choose from: {', '.join(names)}."
