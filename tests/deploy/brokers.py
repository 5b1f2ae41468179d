"""Real brokers that run on the files in deploy/mosquitto, moved to loopback and to a test's folder."""

import re
import subprocess
from pathlib import Path

from tests.certificates import self_signed
from tests.mosquitto import Mosquitto, free_port, program

DEPLOY = Path(__file__).parents[2] / "deploy"
PASSWORD = "for-this-test"


def shipped(name):
    return (DEPLOY / "mosquitto" / name).read_text()


def broker_on(folder, text, users=("adl-gateway", "tasmota"), acl=None):
    """A broker, not yet started, with the settings in `text` and no others but where it listens and who it runs as."""
    folder.mkdir()
    broker = Mosquitto(folder)
    (folder / "passwords").write_text("".join(f"{user}:{PASSWORD}\n" for user in users))
    subprocess.run(
        [program("mosquitto_passwd", "apt-get install mosquitto"), "-U", folder / "passwords"],
        check=True,
        capture_output=True,
    )
    (folder / "acl").write_text(acl or "")
    moved = {"password_file": folder / "passwords", "acl_file": folder / "acl", "persistence_location": f"{folder}/"}
    for name, value in moved.items():
        text = re.sub(rf"(?m)^{name} .*", f"{name} {value}", text)
    (folder / "conf.d").mkdir()
    (folder / "conf.d" / "shipped.conf").write_text(re.sub(r"(?m)^listener 1883$", "", text))
    broker.settings = {name: broker.settings[name] for name in ("user", "listener")} | {
        "include_dir": folder / "conf.d"
    }
    return broker


def flat_broker(folder, more=""):
    acl = shipped("acl")
    return broker_on(
        folder, shipped("access.conf") + shipped("queue.conf") + more, re.findall(r"(?m)^user (.+)", acl), acl
    )


def central_broker(folder, flats, edit=str):
    """Also returns the bridge's settings for a flat. Flats come in by TLS, the test's own clients without."""
    certificate, key, port = folder.parent / "central.pem", folder.parent / "central.key", free_port()
    self_signed(certificate, key)
    text = shipped("central.conf").replace("listener 8883", f"listener {port} 127.0.0.1")
    text = re.sub(r"keyfile .*", f"keyfile {key}", re.sub(r"certfile .*", f"certfile {certificate}", text))

    def bridge(flat):
        text = shipped("bridge.conf").replace("CENTRAL_HOST:8883", f"127.0.0.1:{port}").replace("PASSWORD", PASSWORD)
        text = re.sub(r"bridge_cafile .*", f"bridge_cafile {certificate}", text.replace("FLAT", flat))
        return re.sub(r"restart_timeout .*", "restart_timeout 1", text)

    return broker_on(folder, text, [*flats, "care-provider"], edit(shipped("central.acl"))), bridge


def log_in(broker, user, *topics):
    return broker.client(*topics, login=(user, PASSWORD))
