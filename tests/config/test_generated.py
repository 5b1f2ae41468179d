import json
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from gateway.config.describe import describe
from gateway.config.example import example_text
from gateway.config.loading import parse_config
from gateway.config.schema import schema_text
from tests.certificates import self_signed
from tests.flats import motion, plug, settings_of
from tools.write_config_docs import ROOT, files

VALIDATOR = Draft7Validator(json.loads(schema_text()))
EVERYTHING = re.sub(r"(?m)^( *)# (?!yaml-language)", r"\1", example_text())


@pytest.mark.parametrize("name", files())
def test_the_written_files_are_current(name):
    assert (ROOT / name).read_text("utf-8") == files()[name], "Run: python tools/write_config_docs.py"


def test_the_schema_is_a_valid_schema():
    Draft7Validator.check_schema(VALIDATOR.schema)


def test_the_example_loads_and_fits_the_schema():
    assert parse_config(example_text().encode(), Path("home.yaml")).devices["hall"].zigbee == "0x1A2B"
    VALIDATOR.validate(yaml.safe_load(example_text()))


def test_the_example_with_every_setting_in_force_loads_and_fits_the_schema(tmp_path):
    text = EVERYTHING.replace("tls: false", "tls: true")
    for name in ("ca", "gateway"):
        self_signed(tmp_path / f"{name}.pem", tmp_path / f"{name}.key")
    (tmp_path / "secrets.yaml").write_text("".join(f"{name}: x\n" for name in re.findall(r": !secret (\w+)", text)))
    assert len(parse_config(text.encode(), tmp_path / "home.yaml").rules) == 4
    settings = yaml.safe_load(text.replace("!secret ", ""))
    VALIDATOR.validate(settings)
    assert list(settings) == [member.name for member in describe().members]


@pytest.mark.parametrize(
    "settings",
    [
        {"devices": {"kettle": plug("kettle")}},
        settings_of(mqtt={"prot": 1883}),
        settings_of(web={"port": 70000}),
        settings_of({"hall": motion("hall", kind="pir")}),
        settings_of({"lamp": plug("lamp", on_watts=0)}),
        settings_of(rules=[{"rule": "nothing_by", "by": "25:00"}]),
    ],
)
def test_the_schema_rejects_a_wrong_setting(settings):
    assert not VALIDATOR.is_valid(settings)
