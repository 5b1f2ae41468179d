"""What the gateway knows about appliances, so that the user needs to give no threshold.

Thresholds lie above what an appliance draws by itself, and far below its rated power, since the first reading of a use
may be a partial one. In the tracebase recordings (Reinhardt et al., SustainIT 2012) a microwave rests at 21 W, and
televisions wake by themselves to 15 W and 28 W. Appliances that it lacks have figures from typical ratings.
"""

from msgspec import Struct

from gateway.model.rooms import RoomType, plain_name
from gateway.model.time import HOUR, MINUTE


class Appliance(Struct, frozen=True, kw_only=True):
    name: str
    on_watts: float = 30
    merge_gap_s: float = 120
    """A pause shorter than this does not end a use."""
    keep_warm_gap_s: float = 0
    """For an appliance with a thermostat: pulses this far apart are still its own doing."""
    longest_use_s: float = 18 * HOUR
    """A use ends when no new wattage has come for this long."""
    room: RoomType = RoomType.OTHER
    has_timer: bool = False
    """A person loads it, but it may start hours later: part of the routine, and no sign of life."""
    runs_by_itself: bool = False


def _brief(name: str, minutes: float, room: RoomType = RoomType.KITCHEN) -> Appliance:
    return Appliance(name=name, on_watts=50, longest_use_s=minutes * MINUTE, room=room)


def _thermostat(name: str, room: RoomType = RoomType.KITCHEN) -> Appliance:
    return Appliance(
        name=name, on_watts=50, merge_gap_s=300, keep_warm_gap_s=30 * MINUTE, longest_use_s=6 * HOUR, room=room
    )


def _programme(name: str, room: RoomType = RoomType.OTHER) -> Appliance:
    return Appliance(
        name=name, merge_gap_s=300, keep_warm_gap_s=45 * MINUTE, longest_use_s=4 * HOUR, room=room, has_timer=True
    )


def _automatic(name: str, room: RoomType = RoomType.OTHER) -> Appliance:
    return Appliance(name=name, room=room, runs_by_itself=True)


_COFFEE = Appliance(
    name="coffee",
    on_watts=50,
    merge_gap_s=300,
    keep_warm_gap_s=45 * MINUTE,
    longest_use_s=45 * MINUTE,
    room=RoomType.KITCHEN,
)
_OTHER_NAMES = {
    _brief("kettle", 15): "electric_kettle tea_kettle water_kettle wasserkocher teekocher",
    _COFFEE: "coffee_maker coffeemaker coffee_machine espresso espresso_machine kaffee kaffeemaschine kaffeeautomat",
    _brief("toaster", 15): "",
    _brief("microwave", 45): "microwave_oven mikrowelle",
    _brief("egg_cooker", 30): "eierkocher",
    _brief("blender", 30): "mixer food_processor küchenmaschine kuechenmaschine",
    _brief("hair_dryer", 30, RoomType.BATHROOM): "hairdryer föhn foehn fön haartrockner",
    _brief("vacuum", 45, RoomType.OTHER): "vacuum_cleaner hoover staubsauger",
    _thermostat("oven"): "backofen ofen mini_oven",
    _thermostat("hob"): "stove cooker hotplate hot_plate cooktop herd kochplatte kochfeld",
    _thermostat("air_fryer"): "airfryer fryer fritteuse heißluftfritteuse heissluftfritteuse",
    _thermostat("iron", RoomType.OTHER): "bügeleisen buegeleisen",
    Appliance(name="tv", on_watts=35, room=RoomType.LIVING): "television telly tv_set fernseher",
    Appliance(name="radio", on_watts=5): "stereo hifi hi_fi stereoanlage",
    Appliance(name="computer", on_watts=20, merge_gap_s=300): "pc desktop rechner",
    Appliance(name="lamp", on_watts=4): "light reading_lamp floor_lamp lampe licht leselampe stehlampe",
    Appliance(name="bedside_lamp", on_watts=3, room=RoomType.BEDROOM): "nachttischlampe",
    Appliance(name="fan", on_watts=10): "ventilator",
    Appliance(name="recliner", on_watts=15, longest_use_s=15 * MINUTE, room=RoomType.LIVING): "riser_chair sessel",
    _programme("dishwasher", RoomType.KITCHEN): "dish_washer spülmaschine spuelmaschine geschirrspüler geschirrspueler",
    _programme("washing_machine"): "washer washingmachine washer_dryer waschmaschine",
    _programme("dryer"): "tumble_dryer trockner wäschetrockner waeschetrockner",
    _automatic("fridge", RoomType.KITCHEN): "refrigerator fridge_freezer kühlschrank kuehlschrank",
    _automatic("freezer", RoomType.KITCHEN): "gefrierschrank gefriertruhe tiefkühler",
    _automatic("heater"): "radiator fan_heater electric_heater heizung heizlüfter heizluefter",
    _automatic("water_heater"): "boiler warmwasserspeicher",
    _automatic("air_conditioner"): "aircon air_conditioning klimaanlage",
    _automatic("dehumidifier"): "luftentfeuchter",
}
UNKNOWN = Appliance(name="unknown")
KNOWN_APPLIANCES = {
    name: appliance for appliance, names in _OTHER_NAMES.items() for name in (appliance.name, *names.split())
}


def appliance_named(text: str) -> Appliance:
    return KNOWN_APPLIANCES.get(plain_name(text), UNKNOWN)
