import re
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement

from gateway.config.loading import parse_config
from tests.deploy.brokers import DEPLOY
from tests.mosquitto import program

PROJECT = DEPLOY.parent


def test_the_unit_scores_2_5_or_better():
    unit = PROJECT / "systemd" / "adl-gateway.service"
    command = [program("systemd-analyze", "apt-get install systemd"), "security", "--offline=true", unit]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert float(re.search(r"Overall exposure level for \S+ (\d+\.\d)", report)[1]) <= 2.5


@pytest.mark.parametrize("python", ["3.11.2", "3.13.5"])
def test_every_dependency_is_pinned_to_a_version_that_the_project_accepts(python):
    lines = (DEPLOY / "requirements.txt").read_text().splitlines()
    pins = {
        pin.name: str(pin.specifier).removeprefix("==")
        for pin in (Requirement(line) for line in lines if not line.startswith("#"))
        if not pin.marker or pin.marker.evaluate({"python_full_version": python})
    }
    for wanted in map(Requirement, tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]):
        assert wanted.name in pins and pins[wanted.name] in wanted.specifier, f"{wanted}: run tools/pin.sh"


def test_the_first_settings_are_valid_with_every_offered_line_switched_on(tmp_path):
    def switched_on(name):
        return re.sub(r"(?m)^#(?! \S)", "", (DEPLOY / name).read_text())

    (tmp_path / "secrets.yaml").write_text(switched_on("secrets.yaml") + "mqtt_password: chosen\n")
    text = switched_on("home.yaml").replace("@TIMEZONE@", "Europe/Berlin")
    text += "devices: {kettle: {kind: plug, source: tasmota, name: kettle}}\n"
    config = parse_config(text.encode(), tmp_path / "home.yaml")
    assert [recipient.audience for recipient in config.notify] == ["caregiver", "technician"]
    assert config.heartbeat and config.backup.directory and config.home.label


def queue_settings_beside(folder, owners):
    (folder / "conf.d").mkdir()
    (folder / "mosquitto.conf").write_text("persistence true")
    (folder / "conf.d" / "mine.conf").write_text(owners)
    (folder / "conf.d" / "adl-gateway-queue.conf").write_text("upgrade_outgoing_qos true\n")
    script = 'source "$1/common.sh"; source "$1/broker.sh"; mosquitto=$2; queue_settings'
    text = subprocess.run(
        ["bash", "-c", script, "-", DEPLOY, folder], capture_output=True, text=True, check=True
    ).stdout
    return {line.split()[0] for line in text.splitlines() if not line.startswith("#")}


def test_the_installer_overrules_nothing_that_the_owner_of_a_broker_has_set(tmp_path):
    owners = "  max_queued_messages 50\n#autosave_interval 60\npersistence_location /srv/\n"
    assert queue_settings_beside(tmp_path, owners) == {"upgrade_outgoing_qos", "autosave_interval"}
