"""The clock, the disk and the backups of the machine that this runs on."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median

from gateway.config.settings import Config
from gateway.devices.listener import CLOCK_SLACK_S
from gateway.devices.payloads import instant_or_none
from gateway.model.events import Message
from gateway.model.time import MINUTE, iso
from gateway.technician.advice import Advice, Level
from gateway.technician.foreign import fields_of, text_at
from gateway.technician.tasmota_hosts import TasmotaHost

LEAST_FREE_BYTES = 200 * 2**20
_UNSET_CLOCK_BEFORE = 1.5e9
_SET_CLOCK = "Connect the network, and run: timedatectl set-ntp true"


def check(config: Config, last_event: float | None) -> Iterator[Advice]:
    yield from _clock(config, last_event)
    yield from _disk("disk", config.data_dir)
    directory = config.backup.directory
    if directory is None:
        fix = "Mount a USB stick or a network share, and set: backup: {directory: /mnt/backup/adl-gateway}"
        yield Advice("backup", "Backups stay on the card, and would be lost with it.", fix)
    elif _nearest(directory).stat().st_dev == _nearest(config.data_dir).stat().st_dev:
        fix = "Mount a USB stick or a network share there, with a line in /etc/fstab so that it returns after a reboot."
        yield Advice("backup", f"{directory} is on the same disk as the data, and would be lost with it.", fix)
    else:
        yield from _disk("backup", directory)


def check_against_devices(heard: Sequence[Message], hosts: Mapping[str, TasmotaHost]) -> Iterator[Advice]:
    """Tasmota takes its time from the internet, and Zigbee2MQTT may run on another machine."""
    live = [message for message in heard if not message.retained]
    now = time.time()
    utc = [instant_or_none(f"{text_at(host.said, 'StatusTIM', 'UTC').removesuffix('Z')}Z") for host in hosts.values()]
    offsets = [stamp - now for stamp in utc if stamp and stamp > _UNSET_CLOCK_BEFORE]
    # An old `last_seen` is normal, so only one in the future tells.
    seen = (instant_or_none(fields_of(each.payload).get("last_seen")) for each in live if b"last_seen" in each.payload)
    offsets += [stamp - now for stamp in seen if stamp and stamp - now > CLOCK_SLACK_S]
    if offsets and abs(offset := median(offsets)) > CLOCK_SLACK_S:
        cause = f"The clock is {abs(offset) / MINUTE:.0f} min {'behind' if offset > 0 else 'ahead of'} the devices'."
        yield Advice("clock", cause, f"{_SET_CLOCK}. If this clock is right, check theirs.")


def _clock(config: Config, last_event: float | None) -> Iterator[Advice]:
    if last_event is not None and last_event > time.time() + CLOCK_SLACK_S:
        yield Advice("clock", f"The clock is behind the last event, of {iso(last_event, config.zone)}.", _SET_CLOCK)
    try:
        command = ["timedatectl", "show", "--value", "--property=NTPSynchronized"]
        answer = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        cause = "timedatectl does not say whether the clock is set from the network."
        yield Advice("clock", cause, "Compare 'date' with your phone.", level=Level.DOUBT)
        return
    if answer.strip() != "yes":
        yield Advice("clock", "The clock is not set from the network; a Pi's is wrong after a power cut.", _SET_CLOCK)


def _disk(check: str, directory: Path) -> Iterator[Advice]:
    place = _nearest(directory)
    if not place.is_dir() or not os.access(place, os.W_OK | os.X_OK):
        fix = (
            f"Make it a folder of the service's user: install -d -o adl-gateway {directory}. A worn card is read-only."
        )
        yield Advice(check, f"{directory} cannot be written.", fix)
    elif (free := shutil.disk_usage(place).free) < LEAST_FREE_BYTES:
        fix = "Free some space, for example with: journalctl --vacuum-size=50M; apt-get clean"
        yield Advice(check, f"Only {free // 2**20} MiB are free for {directory}.", fix)


def _nearest(path: Path) -> Path:
    # Unlike Path.exists, this is false where a folder above may not be entered.
    return next(each for each in (path, *path.absolute().parents) if os.path.exists(each))  # noqa: PTH110
