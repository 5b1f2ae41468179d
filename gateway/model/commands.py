"""A caregiver's answers. The page, the command line, MQTT and the phone all come down to these."""

from datetime import date
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from gateway.model.errors import InputError
from gateway.model.findings import Phrase

MAX_COMMAND_BYTES = 4096
Text = Annotated[str, Meta(max_length=100)]


class _Command(Struct, frozen=True, kw_only=True, tag_field="command", forbid_unknown_fields=True):
    by: Text = ""


class Acknowledge(_Command, frozen=True, kw_only=True, tag="acknowledge"):
    alert: int | None = None
    """Default: every open alert for the caregiver."""


class Fine(_Command, frozen=True, kw_only=True, tag="fine"):
    alert: int | None = None
    """Default: the latest alert for the caregiver."""


class Away(_Command, frozen=True, kw_only=True, tag="away"):
    until: date | None = None
    """The last day, included. Default: a week from today."""
    since: date | None = None


class Visitors(_Command, frozen=True, kw_only=True, tag="visitors"):
    until: date | None = None
    """The last day, included. Default: today."""
    since: date | None = None


class Pause(_Command, frozen=True, kw_only=True, tag="pause"):
    hours: float = 4


class Back(_Command, frozen=True, kw_only=True, tag="back"):
    """Ends away, visitors and a pause."""


class NewNormal(_Command, frozen=True, kw_only=True, tag="new_normal"):
    pass


class Name(_Command, frozen=True, kw_only=True, tag="name"):
    """Names a day type or a period, so that the caregiver hears when such days return."""

    name: Text
    day_type: int | None = None
    since: date | None = None
    until: date | None = None


Command = Acknowledge | Fine | Away | Visitors | Pause | Back | NewNormal | Name


class Outcome(Struct, frozen=True):
    ok: bool
    text: Phrase


class Answer(Struct, frozen=True):
    """A command on record."""

    time: float
    via: str
    command: Command
    outcome: Outcome


def parse_command(payload: bytes) -> Command:
    if len(payload) > MAX_COMMAND_BYTES:
        raise InputError(f"A command is at most {MAX_COMMAND_BYTES} bytes long.")
    try:
        command: Command = msgspec.json.decode(payload, type=Command)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"Not a command: {error}.") from None
    return command
