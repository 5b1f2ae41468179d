"""A submitted form into a command."""

from collections.abc import Mapping

import msgspec

from gateway.model.commands import Command, parse_command
from gateway.model.errors import InputError
from gateway.web.guard import RefusedError

LONGEST_NAME = 60


def command_of(form: Mapping[str, str], by: str) -> Command:
    """A field that was left empty takes the command's default."""
    fields = {name: value.strip() for name, value in form.items() if name != "token" and value.strip()}
    try:
        command = msgspec.convert({**fields, "by": by}, Command, strict=False)
        return parse_command(msgspec.json.encode(command))  # JSON has no "nan" or "inf", so they are refused here.
    except (msgspec.ValidationError, InputError):
        raise RefusedError(400, "bad_form") from None


def name_of(form: Mapping[str, str]) -> str:
    return " ".join(form.get("by", "").split())[:LONGEST_NAME]
