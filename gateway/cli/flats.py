"""`status --all`: every flat that reports to a central broker."""

import sys
import time
from pathlib import Path

import msgspec

from gateway.model.errors import InputError
from gateway.technician.config_files import text_of
from gateway.technician.draft import parse_unfinished
from gateway.technician.fleet import list_flats, table

WAIT_S = 2


def list_all(path: Path, as_json: bool) -> int:
    if (text := text_of(path)) is None:
        raise InputError(f"{path}: there is no such file. It needs 'home', and the central broker under 'mqtt'.")
    mqtt = parse_unfinished(text, path).mqtt
    if not (flats := list_flats(mqtt, WAIT_S)):
        raise OSError(f"No flat reports under '{mqtt.base_topic}/' at {mqtt.host}, or this login may not read there.")
    sys.stdout.write(
        msgspec.json.Encoder().encode_lines(flats).decode() if as_json else f"{table(flats, time.time())}\n"
    )
    return 0
