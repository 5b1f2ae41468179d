"""What silences are like in other homes. `tools/fit_silence_prior.py` writes the file, which credits its data."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from importlib import resources

import msgspec
from msgspec import Struct

from gateway.config.settings import Config, DeviceKind
from gateway.model.waits import Waits

ENOUGH_MOTION_SENSORS = 3


class Layout(StrEnum):
    """How much of a life the devices see."""

    ROOMS_AND_EXIT = "rooms_and_exit"
    ROOMS = "rooms"
    SPARSE = "sparse"


class Prior(Struct, frozen=True):
    waits: Waits
    """For a home of which nothing is known."""
    endings: dict[str, list[float]]
    """Factors of the rate at which quiet spells end, from which the learning starts."""


class Priors(Struct, frozen=True):
    credit: str
    layouts: dict[Layout, Prior]

    def of(self, config: Config, keys: Iterable[str]) -> Prior:
        return self.layouts[layout_of(config, keys)]


def layout_of(config: Config, keys: Iterable[str]) -> Layout:
    devices = [config.devices[key] for key in keys]
    if sum(device.kind is DeviceKind.MOTION for device in devices) < ENOUGH_MOTION_SENSORS:
        return Layout.SPARSE
    return Layout.ROOMS_AND_EXIT if any(device.exit for device in devices) else Layout.ROOMS


@cache
def shipped_priors() -> Priors:
    return msgspec.json.decode((resources.files("gateway.watch") / "prior.json").read_bytes(), type=Priors)
