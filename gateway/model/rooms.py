"""The types of room that the detectors reason about, and the names that people give them."""

import re
import unicodedata
from enum import StrEnum


class RoomType(StrEnum):
    BATHROOM = "bathroom"
    BEDROOM = "bedroom"
    KITCHEN = "kitchen"
    LIVING = "living"
    HALL = "hall"
    OTHER = "other"


_NAMES = {
    RoomType.BATHROOM: "bathroom bath toilet wc loo shower shower_room ensuite en_suite bad badezimmer toilette dusche",
    RoomType.BEDROOM: "bedroom schlafzimmer",
    RoomType.KITCHEN: "kitchen kitchenette küche kueche",
    RoomType.LIVING: "living living_room livingroom lounge sitting_room dining_room wohnzimmer stube esszimmer",
    RoomType.HALL: "hall hallway corridor entrance landing stairs porch flur diele gang eingang treppe",
}
KNOWN_ROOMS = {name: room_type for room_type, names in _NAMES.items() for name in names.split()}


def plain_name(text: str) -> str:
    """Free text as the tables of known rooms and appliances spell it."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", text).strip().lower())
