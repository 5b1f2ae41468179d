from pathlib import Path
from random import Random

import pytest

from gateway.config.example import example_text
from gateway.config.loading import MAX_BYTES, load_config, parse_config
from gateway.model.errors import InputError
from gateway.model.time import HOUR

BASE = """\
home: {name: flat, timezone: Europe/Berlin}
devices:
  kettle: {kind: plug, source: zigbee2mqtt, name: kettle}
"""


@pytest.fixture
def load(tmp_path):
    def load(text, secrets=None):
        if secrets is not None:
            (tmp_path / "secrets.yaml").write_text(secrets)
        (tmp_path / "home.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(tmp_path / "home.yaml")

    return load


@pytest.fixture
def refusal(load, tmp_path):
    def refusal(text, secrets=None):
        with pytest.raises(InputError) as raised:
            load(text, secrets)
        return str(raised.value).replace(f"{tmp_path}/", "")

    return refusal


def test_all_errors_come_at_once_with_file_line_cause_and_spelling(refusal):
    text = """\
home:
  name: flat
  timezone: Europe/Berln
devices:
  kettle: {kind: plugg, source: zigbee2mqtt, name: kettle}
  hall: {kind: motion, source: zigbee2mqtt, name: hall, on_watts: 4}
mqtt:
  prot: 1883
web: {port: 70000}
"""
    assert refusal(text).splitlines() == [
        "home.yaml:3: home.timezone: 'Europe/Berln' is not a time zone such as Europe/Berlin. "
        "Did you mean 'Europe/Berlin'?",
        "home.yaml:5: devices.kettle.kind: 'plugg' is not known. Did you mean 'plug'?",
        "home.yaml:6: devices.hall.on_watts: is for plugs, and this is a motion sensor.",
        "home.yaml:8: mqtt.prot: no such setting. Did you mean 'port'?",
        "home.yaml:9: web.port: 70000 is too large; the most is 65535.",
    ]


def test_a_setting_that_is_wrong_is_not_also_called_missing(refusal):
    message = refusal(BASE + "rules: [{rule: nothing_by, by: 25:00}]\n")
    assert message == "home.yaml:4: rules[1].by: '25:00' is not a time of day such as 07:30."


def test_yaml_traps_stay_what_was_typed(load):
    config = load(
        BASE + "  on: {kind: motion, source: tasmota, name: no, zigbee: 0x1A2B, room: 010}\n"
        "rules:\n  - {rule: nothing_by, by: 07:30}\nmqtt: {username: 1e3, password: 007}\n"
    )
    device = config.devices["on"]
    assert (device.name, device.zigbee, device.room) == ("no", "0x1A2B", "010")
    assert config.rules[0].by == 7.5 * HOUR
    assert (config.mqtt.username, config.mqtt.password) == ("1e3", "007")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("mqtt:\n\thost: pi\n", "home.yaml:5: YAML allows no tab"),
        ("  kettle: {kind: plug, source: tasmota, name: x}\n", "is given twice; the first is on line 3"),
        ("mqtt:\n  host:\xa0pi\n", "home.yaml:5: holds a no-break space"),
        ("mqtt: {port:1883}\n", "mqtt.port: needs a colon and a space"),
        ("mqtt: {port: 1" + "0" * 400 + "}\n", "is not a whole number"),
        ("watch: {max_wait_hours: .nan}\n", "is not a number"),
        ("data_dir: ~nobody-of-this-name/data\n", "is not a path"),
        ('data_dir: "a\\0b"\n', "not text"),
        ('data_dir: "\\ud800"\n', "not text"),
        ('data_dir: "\\UFFFFFFFF"\n', "out of range"),
        ("---\nmqtt: {}\n", "not valid YAML"),
        ("web: {host: 0.0.0.0}\n", "needs a 'password'"),
        ("web:\n  password: #1grandma\n", "home.yaml:5: web.password: has no value"),
        ("rules: [{rule: left_on, device: ketle, minutes: 5}]\n", "Did you mean 'kettle'?"),
        ("rules: [{rule: left_on}]\n", "needs 'minutes'"),
        ("rules: [{rule: left_on, minutes: 5, between: 22:00-06:00}]\n", "between: has no effect on 'left_on'"),
        ("rules: [{rule: exit_at_night}]\n", "needs a contact with 'exit: true'"),
        ("analysis: {reference_months: [2026-07, 2026-07]}\n", "names a month twice"),
        ("  twin: {kind: plug, source: zigbee2mqtt, name: kettle}\n", "reads the same signal as 'kettle'"),
        ("  'lamp ': {kind: plug, source: zigbee2mqtt, name: lamp}\n", "nor ends with a space"),
    ],
)
def test_a_slip_is_refused_with_its_cause(refusal, more, message):
    assert message in refusal(BASE + more)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(load, encoding):
    assert load(BASE.replace("\n", "\r\n").encode(encoding)) == load(BASE)


def test_merged_mappings_give_way_to_earlier_ones_and_to_own_keys(load):
    config = load(
        BASE + "  a: &a {kind: plug, source: tasmota, name: a}\n  b: &b {<<: *a, name: b, kind: motion, room: hall}\n"
        "  c: {<<: [*a, *b], name: c}\n"
    )
    assert (config.devices["c"].kind, config.devices["c"].name, config.devices["c"].room) == ("plug", "c", "hall")


def test_a_relative_path_starts_beside_the_file(load, tmp_path):
    assert load(BASE + "data_dir: data\n").data_dir == tmp_path / "data"


def test_a_secret_comes_from_the_file_beside_and_stays_out_of_repr(load):
    config = load(BASE + "web: {password: !secret page}\n", secrets="page: hunter2\n")
    assert config.web.password == "hunter2"
    assert "hunter2" not in repr(config)


def test_a_misspelt_secret_gets_the_likely_name(refusal):
    message = refusal(BASE + "web: {password: !secret pgae_password}\n", secrets="page_password: hunter2\n")
    assert "home.yaml:4: web.password: secrets.yaml has no 'pgae_password'. Did you mean 'page_password'?" in message


@pytest.mark.parametrize(
    "more",
    [
        "web:\n  password: *hunter2\n",
        "web:\n  password: &hunter2\n",
        "web:\n  password: !hunter2\n",
        "web:\n  password: !hunter2!x y\n",
        "web:\n  password: a: hunter2\n",
        "web:\n  password: 'hunter2\n",
        "web:\n  password: [hunter2]\n",
        "web: {password: a,hunter2}\n",
        "web: {password hunter2}\n",
        "web: {password=hunter2}\n",
        "web: {password:hunter2}\n",
        "web: {pasword: hunter2}\n",
        "mqtt: {password: hunter2}\n",
        "notify: [{name: a, url: hunter2}]\n",
        "notify: [{name: a, url: mailto://me:x@example.org/to=a,b&pass=hunter2}]\n",
        "notify:\n  - ntfys://ntfy.example/hunter2\n",
        "heartbeat: {url: 'ftp://example.org/hunter2'}\n",
    ],
)
def test_no_error_shows_a_secret(refusal, more):
    assert "hunter2" not in refusal(BASE + more)


@pytest.mark.parametrize(
    "secrets", ["port: hunter2", "port: *hunter2", "port hunter2", "port: 'hunter2", "[hunter2]: 1"]
)
def test_no_error_shows_what_the_secrets_file_holds(refusal, secrets):
    assert "hunter2" not in refusal(BASE + "web: {port: !secret port}\n", secrets)


def test_an_alias_bomb_is_refused(refusal):
    levels = [f"  d{n}: &d{n} {{<<: [{', '.join([f'*d{n - 1}'] * 50)}]}}\n" for n in range(1, 6)]
    assert "more than 10,000 settings" in refusal(BASE + "  d0: &d0 {kind: plug}\n" + "".join(levels))


def test_a_mapping_that_holds_itself_is_refused(refusal):
    assert "mqtt" in refusal(BASE + "mqtt: &self {<<: *self}\n")


def test_deep_nesting_is_refused(refusal):
    assert "nested too deeply" in refusal(BASE + "rules: " + "[" * 5000)


def test_a_huge_file_is_refused(refusal):
    assert "larger than 256 KiB" in refusal("#" * (MAX_BYTES + 1))


def test_a_damaged_file_loads_or_is_refused_and_never_crashes():
    random = Random(1)
    lines = [line.replace("# ", "", 1) for line in example_text().splitlines() if line.strip() and "##" not in line]
    pieces = [*":{}[],&*!|>'\"%@#\t\n\\-? ", "<<: ", "!secret ", "~", "\xff", "9" * 30]
    refused = 0
    for _ in range(150):
        text = "\n".join(lines)
        for _ in range(random.randint(1, 2)):
            place = random.randrange(len(text))
            text = text[:place] + random.choice(pieces) + text[place + random.randint(0, 4) :]
        try:
            parse_config(text.encode("latin-1"), Path("home.yaml"))
        except InputError as error:
            refused += 1
            assert all(line.startswith("home.yaml") for line in str(error).splitlines())
    assert refused
