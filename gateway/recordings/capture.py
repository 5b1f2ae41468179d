"""The JSON lines of `mosquitto_sub -F %j` or `%J`."""

import json
import logging
from collections.abc import Iterable
from zoneinfo import ZoneInfo

from gateway.model.events import Message
from gateway.recordings.options import ReadOptions
from gateway.recordings.table import RowError
from gateway.recordings.times import read_times

log = logging.getLogger(__name__)
_DECODER = json.JSONDecoder(strict=False)


def read_capture(text: Iterable[str], zone: ZoneInfo, options: ReadOptions) -> list[Message]:
    lines: list[int] = []
    stamps: list[str] = []
    contents: list[tuple[str, bytes, bool]] = []
    for number, line in enumerate(text, start=1):
        if line.isspace():
            continue
        try:
            record = _DECODER.decode(line)
            stamp, content = str(record["tst"]), _content(record["topic"], record["payload"], record.get("retain"))
        except KeyError as error:
            raise RowError(number, f"{error} is missing; record with mosquitto_sub -F %j.") from None
        except (ValueError, TypeError, RecursionError):
            if lines and not line.endswith("\n"):
                log.warning("Line %d: the last message is cut short, and is left out.", number)
                break
            raise RowError(number, "not one message in JSON, as mosquitto_sub -F %j writes it.") from None
        lines.append(number)
        stamps.append(stamp)
        contents.append(content)
    times = read_times(stamps, lines, zone, options)
    return [Message(time, *content) for time, content in zip(times, contents, strict=True)]


def _content(topic: object, payload: object, retain: object) -> tuple[str, bytes, bool]:
    if not isinstance(topic, str):
        raise TypeError
    # %j gives the payload as text; %J gives it as the JSON that it is, and an empty one as null.
    text = payload if isinstance(payload, str) else "" if payload is None else json.dumps(payload)
    retained = str(retain).lower() in ("1", "1.0", "true")
    return topic.encode(errors="replace").decode(), text.encode(errors="replace"), retained
