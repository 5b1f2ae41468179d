"""The daily message, which is sent at a fixed time so that its absence means something."""

from collections.abc import Sequence

from gateway.config.settings import Config, DeviceKind
from gateway.model.findings import Phrase, phrase
from gateway.model.status import State
from gateway.model.time import HOUR, MINUTE, second_of_day

MORNING_BEGINS_S = 4 * HOUR
DAILY_MESSAGE_S = 10 * HOUR
STALE_S = 8 * HOUR
BACK_TO_BED_S, STAYED_UP_S = 60 * MINUTE, 20 * MINUTE


def daily_text(
    config: Config, state: State, sentence: Phrase, deadline: float | None, morning: Sequence[tuple[float, str]]
) -> list[Phrase]:
    """`deadline` is `None` while the watch is lifted."""
    if deadline is None:
        return [sentence]
    if (up := _rising(config, morning)) is not None:
        return [phrase("status.up", time=up), sentence]
    return [phrase("status.not_up_yet", deadline=deadline) if state in (State.USUAL, State.LEARNING) else sentence]


def _rising(config: Config, morning: Sequence[tuple[float, str]]) -> float | None:
    """A short trip to the bathroom is not getting up. Staying up is, and so is a kettle or a door after 06:00."""
    began = previous = 0.0
    for time, device in morning:
        if device not in config.devices or not config.shows_life(device):
            continue
        if time - previous > BACK_TO_BED_S:
            began = time
        previous = time
        deliberate = config.devices[device].kind is not DeviceKind.MOTION
        if time - began >= STAYED_UP_S or (deliberate and second_of_day(time, config.zone) >= 6 * HOUR):
            return began
    return None
