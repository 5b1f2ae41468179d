"""What the gateway knows about appliances, so that the user needs to give no threshold."""

from msgspec import Struct

from gateway.model.rooms import RoomType, plain_name
from gateway.model.time import HOUR


class Appliance(Struct, frozen=True, kw_only=True):
    name: str
    on_watts: float = 30
    merge_gap_s: float = 120
    """A pause shorter than this does not end a use."""
    longest_use_s: float = 18 * HOUR
    room: RoomType = RoomType.OTHER
    has_timer: bool = False
    """A person loads it, but it may start hours later: part of the routine, and no sign of life."""
    runs_by_itself: bool = False


UNKNOWN = Appliance(name="unknown")
KNOWN_APPLIANCES = {
    appliance.name: appliance
    for appliance in (
        Appliance(name="kettle", room=RoomType.KITCHEN),
        Appliance(name="coffee", room=RoomType.KITCHEN),
        Appliance(name="toaster", room=RoomType.KITCHEN),
        Appliance(name="microwave", room=RoomType.KITCHEN),
        Appliance(name="tv", room=RoomType.LIVING),
        Appliance(name="lamp"),
        Appliance(name="dishwasher", room=RoomType.KITCHEN, has_timer=True),
        Appliance(name="washing_machine", has_timer=True),
        Appliance(name="fridge", room=RoomType.KITCHEN, runs_by_itself=True),
    )
}


def appliance_named(text: str) -> Appliance:
    return KNOWN_APPLIANCES.get(plain_name(text), UNKNOWN)
