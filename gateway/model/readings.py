"""What a device says in one message, and what is remembered of it between messages."""

from msgspec import Struct


class Reading(Struct, gc=False):
    """`None` means that the message does not say."""

    time: float
    device: str
    watts: float | None = None
    active: bool | None = None
    """Occupied, or open."""
    relay: bool | None = None
    drawing: bool | None = None
    """The meter shows a current above zero."""
    no_watts: bool = False
    """The wattage was given as null, which some plugs send in place of zero."""
    battery: float | None = None
    battery_low: bool | None = None
    online: bool | None = None
    """From an availability message, which says nothing else."""
    listed: bool | None = None
    """From the bridge's list of devices, which says nothing else."""
    stamp: float | None = None
    """The sender's own time."""
    cached: bool = False
    """It repeats a cache, so any of its values may be old, and `stamp` is the last radio contact."""
    stale: bool = False
    """Retained or resent: it sets the baseline, and proves nothing about the present."""
    undated: bool = False
    """From a backlog that began at `time`."""


class DeviceState(Struct, omit_defaults=True, gc=False):
    hardware: int = 0
    """A checksum of the settings that pick the signal; all else here is void when it changes."""
    active: bool | None = None
    since: float | None = None
    """When it last became active."""
    counted: bool = False
    """That start was an event, so its end will be one too."""

    watts: float | None = None
    relay: bool | None = None
    drawing: bool | None = None
    confirmed: float = 0
    """About when a new wattage last showed that the use goes on."""
    paused: float | None = None
    """When the wattage fell. The use ends then, unless it rises again within the merge gap."""
    pause_undated: bool = False
    peak_watts: float = 0
    warm: float = 0
    """When an appliance with a thermostat last drew power."""
    null_since: float | None = None
    frozen_watts: float | None = None
    """A wattage that the plug may go on repeating although the load has gone."""

    online: bool | None = None
    unlisted: bool = False
    """Its bridge knows no device of this name."""
    battery: float | None = None
    battery_low: bool | None = None
    first_heard: float | None = None
    last_heard: float | None = None
    """Never set by a retained value or a resend."""
    usual_gap: float = 0
    """The longest recent time between two messages."""
    stamp: float | None = None

    window: float = 0
    window_starts: int = 0
    busy_windows: int = 0
    flooding: bool = False

    words: dict[str, str] | None = None
    """A Tasmota device's own words for ON, OFF and the like, with the standard word for each."""
    announced: float | None = None
    """When a bridge last said that it had started."""
