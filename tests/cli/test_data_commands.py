import json
import subprocess
import sys

import pytest

from gateway.cli import COMMANDS, main
from gateway.config.loading import load_config
from gateway.store.backup_files import backups_in
from gateway.store.backups import make_backup
from tests.daemons import TOPIC, Daemon, command
from tests.mosquitto import wait_until

ROWS = "time,device,event\n2026-03-02T08:00:00+01:00,kettle,on\n2026-03-02T08:03:00+01:00,kettle,off\n"


@pytest.fixture
def flat(tmp_path, broker):
    (tmp_path / "stick").mkdir()
    flat = Daemon(tmp_path, broker, backup={"directory": str(tmp_path / "stick"), "keep": 2})
    (tmp_path / "old.csv").write_text(ROWS)
    assert flat.command("import", tmp_path / "old.csv").returncode == 0
    return flat


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_explains_itself(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert f"usage: adl-gateway {name}" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["run", "check", "status", "export", "away", "backup"])
def test_a_missing_configuration_is_bad_input(name, tmp_path):
    done = command(name, "--config", tmp_path / "none.yaml")
    assert (done.returncode, done.stderr) == (2, f"{tmp_path}/none.yaml: No such file or directory.\n")


def test_check_names_what_it_does_not_know_and_what_is_not_covered(tmp_path):
    (tmp_path / "home.yaml").write_text(
        "home: {name: flat, timezone: UTC}\ndevices:\n"
        "  a: {kind: plug, source: tasmota, name: a, appliance: ketle}\n"
        "  b: {kind: motion, source: tasmota, name: b, room: den9}\n"
    )
    said = command("check", "--config", tmp_path / "home.yaml").stdout
    for words in ("Did you mean 'kettle'?", "rooms: {den9: living}", "no alert reaches a phone", "No heartbeat"):
        assert words in said


def test_the_resident_process_loads_no_heavy_library():
    heavy = "{'numpy', 'scipy', 'alembic', 'apprise'} & set(sys.modules)"
    code = f"import sys, gateway.cli.run, gateway.web.server; print({heavy})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_with_no_daemon_status_says_so_and_an_answer_is_kept(flat):
    assert flat.command("away").returncode == 0
    assert "nobody is watching" in flat.command("status").stdout
    with flat:
        assert flat.status()["state"] == "away"


def test_a_backup_made_while_running_restores_onto_a_new_card(flat, tmp_path):
    with flat:
        flat.move("hall")
        backup = json.loads(flat.command("backup", "--json").stdout)["file"]
        history = flat.command("export").stdout
        assert flat.command("restore", backup).returncode == 1
    settings = flat.path.read_text()
    flat.data_dir.rename(tmp_path / "old-card")
    flat.path.unlink()
    assert flat.command("restore", backup).returncode == 0
    assert (flat.command("export").stdout, flat.path.read_text()) == (history, settings)
    assert history.count("\n") == 4


def test_a_misspelt_date_and_a_missing_drive_are_named(flat, tmp_path):
    date, drive = flat.command("away", "--until", "15.08."), flat.command("backup", "--to", tmp_path / "usb" / "adl")
    assert (date.returncode, drive.returncode) == (2, 2)
    assert "--until: '15.08.' is not a date such as" in date.stderr
    assert "Is the drive plugged in" in drive.stderr


def test_a_broken_backup_is_refused_and_the_history_stays(flat, tmp_path):
    backup = make_backup(load_config(flat.path), {}, 1e9)
    content = backup.read_bytes()
    backup.write_bytes(content[:200] + bytes(50) + content[250:])
    assert flat.command("restore", backup).returncode == 2
    assert flat.command("export").stdout == ROWS


def test_backups_are_rotated_and_private(flat, tmp_path):
    made = [make_backup(load_config(flat.path), {}, 1e9 + day * 86400) for day in range(4)]
    assert backups_in(tmp_path / "stick", "flat") == made[2:]
    assert {path.stat().st_mode & 0o077 for path in (made[3], flat.data_dir, *flat.data_dir.iterdir())} == {0}


def test_erase_asks_first_and_then_leaves_nothing_recorded(flat, tmp_path, broker):
    with flat:
        wait_until(lambda: flat.status()["last_backup"] and flat.client.payloads(f"{TOPIC}/status"))
    (tmp_path / "stick" / "holiday.jpg").touch()
    assert command("erase", "--config", flat.path, stdin=subprocess.DEVNULL).returncode == 2
    assert flat.command("export").stdout == ROWS
    assert flat.command("erase", "--yes").returncode == 0
    assert [path.name for path in (tmp_path / "stick").iterdir()] == ["holiday.jpg"]
    assert not list(flat.data_dir.glob("gateway.db*"))
    late = broker.client(f"{TOPIC}/#")
    late.publish(f"{TOPIC}/end", "x")
    assert [message.topic for message in wait_until(lambda: late.messages)] == [f"{TOPIC}/end"]


@pytest.mark.parametrize("name", ["status", "export", "away", "backup"])
def test_a_damaged_database_is_named_without_a_traceback(flat, name):
    (flat.data_dir / "gateway.db").write_bytes(b"junk" * 999)
    done = flat.command(name)
    assert (done.returncode, done.stderr.count("\n"), "database" in done.stderr) == (1, 1, True)


def test_check_refuses_a_certificate_that_is_none(flat, tmp_path):
    flat.write_settings(mqtt={"tls": True, "ca_file": str(tmp_path / "old.csv")})
    assert "certificate files cannot be used" in flat.command("check").stderr


def test_no_command_puts_an_empty_database_in_the_place_of_one_that_has_backups(flat):
    make_backup(load_config(flat.path), {}, 1e9)
    for path in flat.data_dir.glob("gateway.db*"):
        path.unlink()
    done = flat.command("away")
    assert (done.returncode, "there are backups" in done.stderr) == (1, True)
    with flat:
        assert flat.command("export").stdout == ROWS
