"""What only the running daemon shows: whether it has taken up the file, and whom it cannot reach."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from gateway.config import last_good
from gateway.config.last_good import CONFIG_FILE
from gateway.config.loading import SECRETS_FILE, parse_config
from gateway.config.settings import Config
from gateway.daemon.control import GetStatus, ask
from gateway.model.errors import InputError
from gateway.model.status import Status
from gateway.technician.advice import Advice, Level


def check(config: Config, path: Path) -> Iterator[Advice]:
    try:
        if (reply := ask(config.data_dir, GetStatus())) is None:
            return
        copy = config.data_dir / last_good.FOLDER
        in_force = parse_config((copy / CONFIG_FILE).read_bytes(), path, copy / SECRETS_FILE)
    except (InputError, OSError) as error:
        cause = f"Cannot tell which configuration the daemon runs on: {error}"
        yield Advice("reload", cause, "To be sure, run: adl-gateway reload", level=Level.DOUBT)
        return
    if in_force != config:
        yield Advice("reload", f"The daemon has not taken up the last edit of {path}.", "Run: adl-gateway reload")
    for sentence in msgspec.json.decode(reply, type=Status).unreachable:
        yield Advice("unreachable", sentence, "For the cause, run: adl-gateway test-alert")
