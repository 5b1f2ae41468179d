"""How each device is doing, in a caregiver's words."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gateway.config.settings import Config
from gateway.model.alerts import Alert
from gateway.model.findings import AlertKind
from gateway.model.readings import DeviceState
from gateway.web.rendering import Words


class Health(NamedTuple):
    name: str
    hardware: str
    condition: str
    """One of the catalogue's entries `device_…`."""
    state: DeviceState


def health(
    config: Config,
    words: Words,
    states: Mapping[str, DeviceState],
    unseen: frozenset[str],
    alerts: Iterable[Alert],
    seeing: bool,
) -> list[Health]:
    """Those with a problem first."""
    faulty = {alert.finding.device for alert in alerts if alert.finding.kind is AlertKind.DEVICE_FAULT}
    rows = []
    for key, device in config.devices.items():
        state = states.get(key) or DeviceState()
        conditions = {
            "offline": key in unseen or state.online is False,
            "fault": key in faulty,
            "battery": bool(state.battery_low),
            "unheard": state.last_heard is None,
            "unknown": not seeing,
        }
        condition = next((name for name, holds in conditions.items() if holds), "working")
        rows.append(Health(words.name(key), device.name, condition, state))
    return sorted(rows, key=lambda row: row.condition == "working")
