"""Tasmota's FullTopic: the prefix and the device's topic in either order, with further levels anywhere."""

from collections.abc import Collection, Iterator
from itertools import combinations
from typing import NamedTuple

COMMAND_PREFIX = "cmnd"
MAX_EXTRA_LEVELS = 3


class Topic(NamedTuple):
    name: str
    below: str
    """The levels after the name, where a Zigbee bridge may name one of its devices."""
    suffix: str


def filters(name: str, prefixes: Collection[str]) -> Iterator[str]:
    """A topic matches two of these only if it holds a prefix, or a mapped name, twice."""
    for prefix in prefixes:
        for first, second in combinations(range(MAX_EXTRA_LEVELS + 2), 2):
            before, between = "+/" * first, "+/" * (second - first - 1)
            yield f"{before}{prefix}/{between}{name}/#"
            yield f"{before}{name}/{between}{prefix}/#"


def parse(topic: str, names: Collection[str], bridges: Collection[str], prefixes: Collection[str]) -> Topic | None:
    path, _, suffix = f"/{topic}".rpartition("/")
    path += "/"
    if f"/{COMMAND_PREFIX}/" in path and COMMAND_PREFIX not in prefixes:
        return None
    matches = []
    for name in names:
        before, found, after = path.rpartition(f"/{name}/")
        if not found:
            continue
        below = "/".join(level for level in after.split("/") if level and level not in prefixes)
        beside_prefix = any(before.endswith(f"/{prefix}") or after.startswith(f"{prefix}/") for prefix in prefixes)
        # A room's level may bear a device's name, so a name far from both the prefix and the end is not that device.
        if name in bridges or beside_prefix or not below or (not before and "/" not in below):
            matches.append(((name in bridges, not below, len(name)), Topic(name, below, suffix)))
    return max(matches)[1] if matches else None
