"""What the configuration leaves uncovered, and which detectors this flat's devices cannot feed."""

from collections.abc import Iterator

from gateway.config.settings import Config, DeviceKind
from gateway.model.appliances import UNKNOWN
from gateway.model.findings import Audience
from gateway.model.rooms import RoomType
from gateway.technician.advice import Advice, Level


def check(config: Config) -> Iterator[Advice]:
    if not config.notify:
        fix = "Add one under 'notify': {name: family, url: \"ntfys://...\"}. Then: adl-gateway test-alert"
        yield Advice("recipient", "There is no recipient, so alerts reach no phone.", fix)
    elif all(recipient.audience is Audience.TECHNICIAN for recipient in config.notify):
        cause = "No recipient is a caregiver, so urgent alerts go to the technician."
        yield Advice("recipient", cause, "Add one under 'notify', without an 'audience'.", level=Level.NOTE)
    if config.heartbeat is None:
        fix = 'Make a check at Healthchecks or Uptime Kuma, and set: heartbeat: {url: "https://..."}'
        yield Advice("heartbeat", "There is no heartbeat, so nobody would notice a power cut or a dead Pi.", fix)
    for key, device in config.devices.items():
        if device.kind is DeviceKind.PLUG and config.appliance(key) is UNKNOWN and config.shows_life(key):
            cause = "Its appliance is not known, and counts as a sign of life whenever it draws power."
            fix = "Name the 'appliance'. If it can start by itself, set 'sign_of_life: false'."
            yield Advice("appliance", cause, fix, key, Level.NOTE)
        elif device.kind is DeviceKind.PLUG and device.sign_of_life is False:
            cause = "Its uses are set not to count as signs of life."
            fix = "If only the resident switches it on, remove 'sign_of_life: false'."
            yield Advice("appliance", cause, fix, key, Level.NOTE)
    yield from _unfed_detectors(config)


def _unfed_detectors(config: Config) -> Iterator[Advice]:
    life = {key: device for key, device in config.devices.items() if config.shows_life(key)}
    if not life:
        fix = "Add a motion sensor or a kettle plug, or remove a 'sign_of_life: false'."
        yield Advice("detector", "No device counts as a sign of life, so the watch for silence cannot work.", fix)
        return
    rooms = {config.room_type(key) for key, device in life.items() if not device.exit}
    moving = {config.room_type(key) for key, device in life.items() if device.kind is DeviceKind.MOTION}
    has_exit = any(device.exit for device in life.values())
    needs = {
        "a long stay in the bathroom, and bathroom visits": (RoomType.BATHROOM in moving, "a bathroom motion sensor"),
        "a long stay in the hall": (RoomType.HALL in moving, "a motion sensor in the hall"),
        "time out of the bedroom": (RoomType.BEDROOM in moving, "a motion sensor in the bedroom"),
        "kitchen use": (RoomType.KITCHEN in rooms, "a kettle plug, or a motion sensor in the kitchen"),
        "restlessness": (len(moving) >= 2, "motion sensors in two rooms"),
        "'not back home', time out of the flat, and the door at night": (
            has_exit and bool(moving),
            "a door contact with 'exit: true', and a motion sensor",
        ),
        "an appliance left on, and time slots of appliances": (
            any(device.kind is DeviceKind.PLUG and config.shows_routine(key) for key, device in config.devices.items()),
            "a metering plug",
        ),
    }
    for detector, (is_fed, device) in needs.items():
        if not is_fed:
            yield Advice(
                "detector", f"These devices cannot show {detector}.", f"That needs {device}.", level=Level.NOTE
            )
