"""The settings model: the one source of validation, the JSON Schema, the example and the reference page."""

from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct

from gateway.model.appliances import Appliance, appliance_named
from gateway.model.findings import Audience, Severity
from gateway.model.rooms import KNOWN_ROOMS, RoomType, plain_name
from gateway.model.time import HOUR, Hours, Month, TimeOfDay

Language = Literal["en", "de"]
Port = Annotated[int, Meta(ge=1, le=65535)]


def about(description: str, *examples: object) -> Meta:
    return Meta(description=description, examples=list(examples) or None)


class Secret(str):
    """Text that stays out of error messages and of `repr`."""

    def __repr__(self) -> str:
        return "Secret(...)"


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class DeviceKind(StrEnum):
    PLUG = "plug"
    MOTION = "motion"
    CONTACT = "contact"


class Source(StrEnum):
    ZIGBEE2MQTT = "zigbee2mqtt"
    TASMOTA = "tasmota"


class Sensitivity(StrEnum):
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"


class RuleKind(StrEnum):
    NOTHING_BY = "nothing_by"
    EXIT_AT_NIGHT = "exit_at_night"
    LEFT_OPEN = "left_open"
    LEFT_ON = "left_on"


class Home(Section, frozen=True, kw_only=True):
    name: Annotated[str, about("Names the home in MQTT topics and, without a `label`, in messages.", "flat-12")]
    timezone: Annotated[ZoneInfo, about("The home's time zone.", "Europe/Berlin")]
    label: Annotated[str | None, about("What messages call the home.", "Mum's flat")] = None
    language: Annotated[Language, about("The language of the page and of messages.")] = "en"


class Mqtt(Section, frozen=True, kw_only=True):
    host: Annotated[str, about("The broker's host name or address.")] = "localhost"
    port: Annotated[Port | None, about("Default: 1883, or 8883 with `tls`.", 1883)] = None
    username: Annotated[str | None, about("The gateway's login at the broker.", "adl-gateway")] = None
    password: Annotated[Secret | None, about("The password for `username`.", "!secret mqtt_password")] = None
    tls: Annotated[bool, about("Encrypt the connection and verify the broker's certificate.")] = False
    ca_file: Annotated[Path | None, about("With `tls`: trust this authority, not the system's.", "ca.pem")] = None
    cert_file: Annotated[Path | None, about("With `tls`: the gateway's own certificate.", "gateway.pem")] = None
    key_file: Annotated[Path | None, about("The key for `cert_file`.", "gateway.key")] = None
    client_id: Annotated[str | None, about("Default: `adl-gateway-<home name>`.", "adl-gateway-flat-12")] = None
    base_topic: Annotated[str, about("The gateway publishes under `<base_topic>/<home name>/`.")] = "adl-gateway"
    zigbee2mqtt_topic: Annotated[str, about("Zigbee2MQTT's base topic.")] = "zigbee2mqtt"
    tasmota_tele_prefix: Annotated[str, about("Tasmota's `Prefix3`.")] = "tele"
    tasmota_stat_prefix: Annotated[str, about("Tasmota's `Prefix2`.")] = "stat"
    home_assistant: Annotated[bool, about("Announce the gateway to Home Assistant by MQTT discovery.")] = False
    home_assistant_topic: Annotated[str, about("Home Assistant's discovery prefix.")] = "homeassistant"

    @property
    def broker_port(self) -> int:
        return self.port or (8883 if self.tls else 1883)


class Web(Section, frozen=True, kw_only=True):
    enabled: Annotated[bool, about("Serve the page.")] = True
    host: Annotated[str, about("The address to listen on. Any but loopback needs a `password`.")] = "127.0.0.1"
    port: Annotated[Port, about("The port to listen on.")] = 8480
    password: Annotated[Secret | None, about("Asked for before anything is shown.", "!secret page_password")] = None
    public_url: Annotated[
        str | None,
        about("The page's address behind a proxy or VPN name. Needs a `password`.", "https://flat-12.example.org"),
    ] = None


class Device(Section, frozen=True, kw_only=True):
    kind: Annotated[DeviceKind, about("A metering plug, a motion or presence sensor, or a door contact.")]
    source: Annotated[Source, about("The software that publishes its messages.")]
    name: Annotated[str, about("The Zigbee2MQTT friendly name, or the Tasmota topic.", "kitchen/kettle")]
    zigbee: Annotated[str | None, about("Address or name of a device behind a Tasmota bridge.", "0x1A2B")] = None
    channel: Annotated[
        str | None,
        about("A Zigbee2MQTT property suffix, a position in a Tasmota `Power` list, or a Tasmota switch number.", "l1"),
    ] = None
    field: Annotated[str | None, about("The payload key to read, where it is not the usual one.", "Power")] = None
    invert: Annotated[bool, about("The sensor reports the opposite of the usual.")] = False
    appliance: Annotated[str | None, about("What a plug feeds. Default: the device's key.", "kettle")] = None
    room: Annotated[str | None, about("Where it is.", "kitchen")] = None
    exit: Annotated[bool, about("This contact is on a door to the outside.")] = False
    label: Annotated[str | None, about("What messages call it.", "the garden door")] = None
    on_watts: Annotated[
        Annotated[float, Meta(gt=0, le=25000)] | None,
        about("A plug is in use from this wattage. Known appliances need none.", 4),
    ] = None
    merge_gap_s: Annotated[
        Annotated[float, Meta(ge=0, le=6 * HOUR)] | None,
        about("A pause shorter than this does not end a use. Default: by appliance.", 120),
    ] = None
    sign_of_life: Annotated[
        bool | None,
        about("`false` for a room that a pet roams or a lamp on a timer. Default: by appliance.", False),
    ] = None
    moved: Annotated[
        date | None, about("The day it was put in another spot of the same room; it is learnt anew.", "2026-03-01")
    ] = None


class AskResident(Section, frozen=True, kw_only=True):
    topic: Annotated[str, about("Where to publish the prompt.", "zigbee2mqtt/chime/set")]
    payload: Annotated[str, about("What to publish.", '{"alarm": true}')]
    minutes: Annotated[float, Meta(ge=1, le=15), about("How long before the deadline.")] = 5


class Watch(Section, frozen=True, kw_only=True):
    sensitivity: Annotated[Sensitivity, about("`high` alerts sooner and more often, `low` later and less.")] = (
        Sensitivity.NORMAL
    )
    max_wait_hours: Annotated[float, Meta(ge=0.5, le=24), about("The longest wait for a sign of life.")] = 24
    ask_resident: Annotated[AskResident | None, about("Sound a chime first; any movement cancels the alert.")] = None


class Analysis(Section, frozen=True, kw_only=True):
    reference_months: Annotated[
        tuple[Month, ...], about("The months that later ones are tested against. Default: chosen.", ["2026-07"])
    ] = ()
    slot_min_uses: Annotated[int, Meta(ge=2, le=1000), about("So many uses close together make a time slot.")] = 10
    slot_distance_s: Annotated[float, Meta(ge=1, le=6 * HOUR), about("Uses this near count as close.")] = 3000
    verdict: Annotated[
        Literal["size_and_significance", "chi2"], about("`chi2` alerts on the published test alone, for studies.")
    ] = "size_and_significance"


class Rule(Section, frozen=True, kw_only=True):
    rule: Annotated[RuleKind, about("What to watch for.")]
    device: Annotated[str | None, about("A device's key. Default: every device that fits the rule.", "kettle")] = None
    room: Annotated[str | None, about("Every device in this room, in place of `device`.", "kitchen")] = None
    by: Annotated[TimeOfDay | None, about("For `nothing_by`: the time of day.", "10:00")] = None
    after: Annotated[TimeOfDay, about("For `nothing_by`: earlier activity does not count.")] = TimeOfDay(4 * HOUR)
    between: Annotated[Hours, about("For `exit_at_night`: the night.")] = Hours(23 * HOUR, 5 * HOUR)
    minutes: Annotated[
        Annotated[float, Meta(ge=1, le=1440)] | None, about("For `left_open` and `left_on`: how long.", 30)
    ] = None
    severity: Annotated[Severity, about("An urgent alert goes out at once, is repeated and escalates.")] = (
        Severity.NOTICE
    )


class Recipient(Section, frozen=True, kw_only=True):
    name: Annotated[str, about("What the others see this recipient called.", "daughter")]
    url: Annotated[Secret, about("Any Apprise URL.", "ntfys://ntfy.example/long-random-topic")]
    audience: Annotated[Audience, about("A technician hears of device faults, a caregiver of all else.")] = (
        Audience.CAREGIVER
    )
    quiet_hours: Annotated[Hours, about("Only urgent alerts arrive then; `00:00-00:00` for none.")] = Hours(
        21 * HOUR, 7 * HOUR
    )
    language: Annotated[Language | None, about("Default: the home's.", "de")] = None
    daily: Annotated[bool, about("Send a caregiver one message each day, so that its absence means something.")] = True
    monthly: Annotated[bool, about("Send a caregiver a monthly summary with the report.")] = True


class Heartbeat(Section, frozen=True, kw_only=True):
    url: Annotated[Secret, about("Fetched only while the gateway sees.", "https://health.example/ping/flat-12")]
    minutes: Annotated[float, Meta(ge=0.01, le=1440), about("How often.")] = 5


class Backup(Section, frozen=True, kw_only=True):
    directory: Annotated[
        Path | None, about("A place off the SD card. Default: `backups` in `data_dir`.", "/mnt/usb/adl-gateway")
    ] = None
    keep: Annotated[int, Meta(ge=1, le=365), about("How many nightly backups to keep.")] = 7


_SOME_DEVICES = {
    "kettle": {"kind": "plug", "source": "zigbee2mqtt", "name": "kitchen/kettle"},
    "lamp": {"kind": "plug", "source": "tasmota", "name": "twin_socket", "channel": 2, "on_watts": 4},
    "bathroom": {"kind": "motion", "source": "zigbee2mqtt", "name": "bathroom/motion", "room": "bathroom"},
    "hall": {"kind": "motion", "source": "tasmota", "name": "zb_bridge", "zigbee": "0x1A2B", "room": "hall"},
    "front_door": {"kind": "contact", "source": "zigbee2mqtt", "name": "hall/door", "room": "hall", "exit": True},
}
_SOME_RULES = [
    {"rule": "nothing_by", "device": "kettle", "by": "10:00"},
    {"rule": "exit_at_night", "between": "23:00-05:00", "severity": "urgent"},
    {"rule": "left_open", "device": "front_door", "minutes": 15},
    {"rule": "left_on", "device": "lamp", "minutes": 600},
]


class Config(Section, frozen=True, kw_only=True):
    home: Annotated[Home, about("The home.")]
    devices: Annotated[
        dict[str, Device],
        about("The key is a device's identity: history stays with it when hardware is replaced.", _SOME_DEVICES),
    ]
    rooms: Annotated[
        dict[str, RoomType], about("The type of each room whose name the gateway does not know.", {"snug": "living"})
    ] = {}
    data_dir: Annotated[Path, about("Where the database lives.")] = Path("/var/lib/adl-gateway")
    mqtt: Annotated[Mqtt, about("The broker.")] = Mqtt()
    web: Annotated[Web, about("The caregiver's page.")] = Web()
    watch: Annotated[Watch, about("The watch for signs of life.")] = Watch()
    analysis: Annotated[Analysis, about("The monthly test.")] = Analysis()
    rules: Annotated[tuple[Rule, ...], about("Plain rules, each off until written.", _SOME_RULES)] = ()
    notify: Annotated[tuple[Recipient, ...], about("Who is told. Urgent alerts escalate in this order.")] = ()
    heartbeat: Annotated[Heartbeat | None, about("Lets a service outside the flat notice a power cut.")] = None
    backup: Annotated[Backup, about("Nightly backups.")] = Backup()
    retention_days: Annotated[
        Annotated[int, Meta(ge=120)] | None,
        about("Delete older history, but for the reference months. Default: keep all.", 730),
    ] = None

    @property
    def zone(self) -> ZoneInfo:
        return self.home.timezone

    @property
    def topic(self) -> str:
        return f"{self.mqtt.base_topic}/{self.home.name}"

    @property
    def client_id(self) -> str:
        return self.mqtt.client_id or f"adl-gateway-{self.home.name}"

    def appliance(self, key: str) -> Appliance:
        return appliance_named(self.devices[key].appliance or key)

    def merge_gap_s(self, key: str) -> float:
        given = self.devices[key].merge_gap_s
        return self.appliance(key).merge_gap_s if given is None else given

    def room_type(self, key: str) -> RoomType:
        device = self.devices[key]
        if device.room is None and device.kind is DeviceKind.PLUG:
            return self.appliance(key).room
        room = plain_name(device.room or key)
        given = {plain_name(name): room_type for name, room_type in self.rooms.items()}
        return given.get(room) or KNOWN_ROOMS.get(room, RoomType.OTHER)

    def shows_routine(self, key: str) -> bool:
        """Whether a device's events are the resident's doing, at once or by way of a timer."""
        device = self.devices[key]
        if device.sign_of_life is not None:
            return device.sign_of_life
        return not (device.kind is DeviceKind.PLUG and self.appliance(key).runs_by_itself)

    def shows_life(self, key: str) -> bool:
        """Whether a start of activity at a device proves that someone is moving at that moment."""
        device = self.devices[key]
        timed = device.sign_of_life is None and device.kind is DeviceKind.PLUG and self.appliance(key).has_timer
        return self.shows_routine(key) and not timed
