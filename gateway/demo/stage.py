"""The demo's home, and the real daemon running on it."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import yaml
from tzlocal import get_localzone_name

from gateway.config.settings import Language
from gateway.demo.broker import HOST
from gateway.demo.resident import DEVICES

_STOP_WITHIN_S = 20


def write_config(folder: Path, broker_port: int, page_port: int, language: Language) -> Path:
    """In this machine's time zone, so that the resident's day is the viewer's."""
    settings = {
        "home": {"name": "demo", "label": "Demo", "timezone": get_localzone_name() or "UTC", "language": language},
        "data_dir": "data",
        "mqtt": {"host": HOST, "port": broker_port},
        "web": {"host": HOST, "port": page_port},
        "devices": DEVICES,
    }
    path = folder / "home.yaml"
    path.write_text(yaml.safe_dump(settings, sort_keys=False))
    return path


@contextmanager
def running_daemon(config_path: Path) -> Iterator[Callable[[float], None]]:
    """Yields a way to wait for some seconds, which raises an `OSError` with the daemon's log if that ends."""
    log_path = config_path.with_name("daemon.log")
    command = [sys.executable, "-m", "gateway", "run", "--config", str(config_path)]
    with log_path.open("wb") as log:
        daemon = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def wait(seconds: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            status = daemon.wait(max(seconds, 0))
            raise OSError(f"The daemon ended with status {status}.\n{log_path.read_text(errors='replace')[-3000:]}")

    try:
        yield wait
    finally:
        daemon.terminate()
        try:
            daemon.wait(_STOP_WITHIN_S)
        except subprocess.TimeoutExpired:
            daemon.kill()
            daemon.wait()
