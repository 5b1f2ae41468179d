import json

import pytest
import yaml

from gateway.cli import main
from tests.flats import settings_of
from tests.notification_servers import Inbox, Ntfy


@pytest.fixture
def try_out(tmp_path):
    def run(notify, *options):
        (tmp_path / "home.yaml").write_text(yaml.safe_dump(settings_of(notify=notify)))
        return main(["test-alert", "--config", str(tmp_path / "home.yaml"), *options])

    return run


def test_each_recipient_is_reported_and_one_failure_fails_the_command(try_out, capfd):
    with Inbox() as inbox:
        notify = [
            {"name": "anna", "url": inbox.url("anna"), "language": "de"},
            {"name": "ben", "url": inbox.url("refuse")},
        ]
        assert try_out(notify) == 1
    assert capfd.readouterr() == ("anna: sent.\nben: FAILED: the service answered with status 500.\n", "")
    assert inbox.messages("anna")[0]["message"].startswith("Dies ist ein Test")


def test_the_urgent_test_rings_one_phone_and_tries_the_way_back(try_out, tmp_path, capsys):
    with Ntfy(tmp_path) as ntfy:
        assert try_out([{"name": n, "url": ntfy.url(n)} for n in ("anna", "ben")], "--urgent", "--to", "anna") == 0
        assert ([each["priority"] for each in ntfy.messages("anna")], ntfy.messages("ben")) == ([5], [])
    assert capsys.readouterr().out == "anna: sent. Answer buttons work.\n"


def test_a_closed_ntfy_server_needs_the_reply_topic_opened_for_writing(try_out, tmp_path, capsys):
    with Ntfy(tmp_path, auth_file=tmp_path / "users.db", auth_default_access="deny-all") as ntfy:
        ntfy.administer("user", "add", "gateway", password="p@ss")
        ntfy.administer("access", "gateway", "anna*", "read-write")
        notify = [{"name": "anna", "url": f"ntfy://gateway:p%40ss@{ntfy.address}/anna"}]
        try_out(notify)
        assert "NOT work: the server answered with status 403. Let everyone write" in capsys.readouterr().out
        ntfy.administer("access", "everyone", "anna-answers", "write-only")
        try_out(notify, "--json")
    assert json.loads(capsys.readouterr().out)["buttons"] is True


@pytest.mark.parametrize(
    ("notify", "options", "cause"),
    [([], [], "there is no recipient."), ([{"name": "anna", "url": "json://127.0.0.1"}], ["--to", "ana"], "are anna")],
)
def test_having_nobody_to_test_is_bad_input(try_out, capsys, notify, options, cause):
    assert try_out(notify, *options) == 2
    assert cause in capsys.readouterr().err
