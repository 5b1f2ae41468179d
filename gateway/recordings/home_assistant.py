"""The CSV that Home Assistant's history panel downloads: `entity_id,state,last_changed`, entity by entity."""

import logging
import re
import unicodedata

from gateway.config.settings import Config, Device, DeviceKind
from gateway.model.readings import Reading
from gateway.model.time import HOUR
from gateway.recordings.columns import Columns
from gateway.recordings.names import given_names, listed, loose, warn_left_out
from gateway.recordings.numbers import NO_READING, read_watts
from gateway.recordings.options import ReadOptions
from gateway.recordings.table import RowError, quoted

log = logging.getLogger(__name__)

_ENDINGS = {
    DeviceKind.PLUG: ("power", "energy_power", "active_power", "leistung"),
    DeviceKind.MOTION: ("occupancy", "motion", "presence", "belegung", "bewegung"),
    DeviceKind.CONTACT: ("contact", "door", "opening", "tur", "offnung"),
}
# Unlike Zigbee2MQTT's `contact`, a door entity is on when it is open.
_ACTIVE = {"on": True, "off": False, "open": True, "closed": False}


def read_history(columns: Columns, times: list[float], config: Config, options: ReadOptions) -> list[Reading]:
    keys = _entity_keys(columns, config, options)
    rows: dict[str, list[int]] = {entity: [] for entity in keys}
    for row in sorted(range(len(times)), key=times.__getitem__):
        if columns.names[row] in rows:
            rows[columns.names[row]].append(row)
    readings = []
    for entity, key in keys.items():
        states = [(columns.lines[row], times[row], columns.values[row].lower()) for row in rows[entity]]
        if config.devices[key].kind is DeviceKind.PLUG:
            readings += _with_gaps(_wattages(key, states, options))
        else:
            readings += _with_gaps([_binary(key, *state) for state in states])
    return readings


def _wattages(key: str, states: list[tuple[int, float, str]], options: ReadOptions) -> list[Reading]:
    """Where states have been purged, the file holds a mean for each full hour, which would look like a long use."""
    means = next((place for place, (_, time, _) in enumerate(states) if time % HOUR), len(states))
    if means > 2:
        log.warning("Left out: %d hourly means for '%s', from which no use can be told.", means, key)
        states = states[means:]
    watts = read_watts([text for _, _, text in states], [line for line, _, _ in states], options.decimal_mark)
    return [Reading(time, key, watts=value) for (_, time, _), value in zip(states, watts, strict=True)]


def _binary(key: str, line: int, time: float, state: str) -> Reading:
    if state not in _ACTIVE and state not in NO_READING:
        raise RowError(line, f"{quoted(state)} is neither on nor off, so this entity cannot be '{key}'.")
    return Reading(time, key, active=_ACTIVE.get(state))


def _with_gaps(states: list[Reading]) -> list[Reading]:
    """The first state, and the first after a gap, only say how things stood: nobody need have moved then."""
    readings, known = [], None
    for reading in states:
        present = reading.watts is not None or reading.active is not None
        if present is not known:
            readings.append(Reading(reading.time, reading.device, online=present))
        if present:
            reading.stale = not known
            readings.append(reading)
        known = present
    return readings


def _entity_keys(columns: Columns, config: Config, options: ReadOptions) -> dict[str, str]:
    given = given_names(config, options)
    entities = list(dict.fromkeys(columns.names))
    keys = {entity: given[loose(entity)] for entity in entities if loose(entity) in given}
    for key, device in config.devices.items():
        if key in given.values():
            continue
        for usual in _usual_entities(key, device):
            fitting = [entity for entity in entities if entity.lower() in usual and entity not in keys]
            if len({entity.lower() for entity in fitting}) > 1:
                cause = f"{listed(fitting)} all fit '{key}'. Choose one with --map ENTITY={key}."
                raise RowError(columns.lines[columns.names.index(fitting[1])], cause)
            if fitting:
                keys |= dict.fromkeys(fitting, key)
                break
    if entities and not keys:
        cause = f"no device fits any of {listed(entities)}. Give --map ENTITY=DEVICE for each that is one."
        raise RowError(columns.lines[0], cause)
    warn_left_out([entity for entity in entities if entity not in keys])
    return keys


def _usual_entities(key: str, device: Device) -> list[set[str]]:
    """The entities named after the hardware, then those named after the key."""
    domain = "sensor" if device.kind is DeviceKind.PLUG else "binary_sensor"
    endings = _ENDINGS[device.kind]
    hardware = {f"{device.zigbee or device.name}_{ending}_{device.channel or ''}" for ending in (*endings, "")}
    own = {f"{key}_{ending}" for ending in (*endings, "")}
    return [{f"{domain}.{_slug(name)}" for name in names} for names in (hardware, own)]


def _slug(name: str) -> str:
    letters = "".join(
        each for each in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(each)
    )
    return re.sub("[^a-z0-9]+", "_", letters).strip("_")
