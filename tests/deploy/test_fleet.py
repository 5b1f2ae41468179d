import json
from datetime import datetime

import msgspec
import pytest

from gateway.cli import main
from gateway.config.settings import Mqtt
from gateway.model.status import Status
from gateway.model.summary import Summary
from gateway.technician.fleet import list_flats, table

NOW = datetime.fromisoformat("2026-07-10T12:00:00+02:00").timestamp()
FAULT = {
    "id": 3,
    "time": "2026-07-09T08:15:00+02:00",
    "kind": "device_fault",
    "severity": "notice",
    "message": "The hall sensor's battery is low.",
    "acknowledged_by": None,
}


def summary(**changes):
    usual = {"version": "1.2.0", "state": "as_usual", "alerts": [], "faults": []}
    return usual | {"last_backup": "2026-07-10T03:00:00+02:00"} | changes


def listed(broker, flats):
    client = broker.client()
    for home, changes in flats.items():
        for name, payload in ({"link": "1", "availability": "online", "summary": summary()} | changes).items():
            client.publish(f"care/adl/{home}/{name}", payload, retain=True)
    return list_flats(Mqtt(host="127.0.0.1", port=broker.port, base_topic="care/adl"), wait_s=0.5)


def test_flats_are_listed_with_the_most_pressing_first(broker):
    flats = {
        "flat-1": {},
        "flat-2": {"summary": summary(faults=[FAULT], last_backup="2026-07-01T03:00:00+02:00")},
        "flat-3": {"link": "0"},
        "flat-4": {"summary": summary(state="needs_attention", last_backup=None)},
        "flat-5": {"summary": "", "availability": ""},
    }
    assert table(listed(broker, flats), NOW).splitlines() == [
        "Flat    State            Version  Alerts  Faults  Last backup",
        "flat-4  needs attention  1.2.0    0       0       none",
        "flat-3  unreachable      1.2.0    0       0       2026-07-10 03:00",
        "flat-5  unknown          ?        ?       ?       ?",
        "flat-2  as usual         1.2.0    0       1       2026-07-01 03:00 (overdue)",
        "flat-1  as usual         1.2.0    0       0       2026-07-10 03:00",
        "",
        "flat-2, 2026-07-09 08:15: The hall sensor's battery is low.",
    ]


@pytest.mark.parametrize(
    ("changes", "state"),
    [
        ({"link": "0"}, "unreachable"),
        ({"availability": "offline"}, "gateway_stopped"),
        ({"availability": ""}, "unknown"),
        ({"summary": b"\xff{"}, "unknown"),
        ({"summary": '{"more":' + "[" * 100_000}, "unknown"),
        ({"summary": summary(state="from_a_later_version")}, "unknown"),
        ({"summary": summary(version="1" * 300_000)}, "unknown"),
    ],
)
def test_doubt_about_a_flat_never_reads_as_usual(broker, changes, state):
    assert [flat.state for flat in listed(broker, {"flat-1": changes})] == [state]


def test_a_flat_on_the_same_broker_needs_no_bridge(broker):
    assert [flat.state for flat in listed(broker, {"flat-1": {"link": ""}})] == ["as_usual"]


def test_a_flats_words_cannot_steer_the_terminal(broker):
    fault = FAULT | {"message": "low\x1b[2J\nflat-9  as usual"}
    text = table(listed(broker, {"flat-1": {"summary": summary(faults=[fault])}}), NOW)
    assert text.splitlines()[-1].endswith("low [2J flat-9  as usual")


def test_a_movement_does_not_change_the_summary():
    def after_movement(device, time):
        sign = {"last_sign_of_life": {"time": time, "device": device}, "deadline": time, "message": f"In the {device}."}
        rest = {"home": "flat", "seeing": True, "modes": [], "learning_until": None, "bad_payloads": 0}
        return Summary.of(msgspec.convert(summary() | sign | rest, Status))

    assert after_movement("hall", "2026-07-10T09:00:00Z") == after_movement("bathroom", "2026-07-10T09:05:00Z")


def test_status_all_needs_no_device_map_and_says_when_no_flat_reports(broker, tmp_path, capsys):
    path = tmp_path / "central.yaml"
    mqtt = f"{{host: 127.0.0.1, port: {broker.port}, base_topic: care/adl}}"
    path.write_text(f"home: {{name: office, timezone: UTC}}\nmqtt: {mqtt}\n")
    assert main(["status", "--all", "--config", str(path)]) == 1
    assert "No flat reports" in capsys.readouterr().err
    listed(broker, {"flat-1": {}})
    assert main(["status", "--all", "--json", "--config", str(path)]) == 0
    assert json.loads(capsys.readouterr().out) == {"home": "flat-1", **summary()}
