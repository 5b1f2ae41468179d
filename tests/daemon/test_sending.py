from base64 import b64decode
from urllib.request import urlopen

import pytest
from apprise.plugins import N_MGR
from msgspec.structs import replace

from gateway.alerts.letters import Letter
from gateway.daemon.ntfy import ReplyTopic
from gateway.daemon.sending import ALARM_SETTINGS, NOT_A_URL, reply_topic, send, service_for, takes_reports
from tests.mosquitto import free_port
from tests.notification_servers import Inbox, Ntfy

NOTE = Letter(title="Müllers <b>flat</b>: Today", body="Tom & *Jerry* <i>\\n :smile:\nGrüße")
ALARM = replace(NOTE, alarm=True, buttons={"Ich kümmere mich, ja; gern": "1.1.acknowledge.2.ab"})
MONTHLY = replace(NOTE, body="Grüße.", month="2026-07", without_report="See the page.")
HIGHEST = {
    "NotifyBark": ("barks://bark.example/key", "level", "critical"),
    "NotifyGotify": ("gotifys://gotify.example/token", "priority", "10"),
    "NotifyJoin": (f"join://{'a' * 32}/{'b' * 32}", "priority", "2"),
    "NotifyNtfy": ("ntfys://ntfy.example/topic?priority=low", "priority", "max"),
    "NotifyOpsgenie": ("opsgenie://key/@user", "priority", "1"),
    "NotifyProwl": (f"prowl://{'a' * 40}", "priority", "2"),
    "NotifyPushover": ("pover://user@token", "priority", "2"),
    "NotifyPushSafer": ("psafers://key", "priority", "2"),
    "NotifySMSEagle": ("smseagles://token@sms.example/+4915112345678", "priority", "1"),
}


@pytest.mark.parametrize("plugin", ALARM_SETTINGS)
def test_apprise_takes_up_the_high_priority_for_alarms_alone(plugin):
    url, setting, highest = HIGHEST[plugin]
    assert N_MGR[url.partition(":")[0]].__name__ == plugin
    assert str(getattr(service_for(url, ALARM), setting)) == highest
    assert str(getattr(service_for(url, NOTE), setting)) != highest


def test_an_urgent_mail_is_marked_important():
    assert service_for("mailtos://me:secret@mail.example?+X-Own=1", ALARM).headers == {
        "X-Own": "1",
        "X-Priority": "1",
        "Importance": "high",
    }


def test_ntfy_gets_text_priority_and_buttons_as_they_are_and_no_foreign_icon(tmp_path):
    with Ntfy(tmp_path) as ntfy:
        assert send(ntfy.url("anna"), ALARM) is send(ntfy.url("anna"), NOTE) is None
        alarm, note = ntfy.messages("anna")
        ntfy.press(alarm, "Ich kümmere mich, ja; gern")
        assert [each["message"] for each in ntfy.messages("anna-answers")] == ["1.1.acknowledge.2.ab"]
    assert (alarm["title"], alarm["message"], alarm["priority"]) == (NOTE.title, NOTE.body, 5)
    assert not {"priority", "actions", "icon", "content_type"} & note.keys()


def test_text_is_escaped_for_a_service_that_reads_html():
    with Inbox() as inbox:
        send(inbox.url("anna") + "&format=html", NOTE)
        assert "&lt;i&gt;" in inbox.messages("anna")[0]["message"]


def test_the_report_is_attached():
    with Inbox() as inbox:
        assert send(inbox.url("anna"), MONTHLY, "<h1>Grüße</h1>") is None
        [message] = inbox.messages("anna")
    [attachment] = message["attachments"]
    assert (attachment["filename"], message["message"]) == ("report-2026-07.html", MONTHLY.body)
    assert b64decode(attachment["base64"]).decode() == "<h1>Grüße</h1>"


def test_an_own_ntfy_server_gets_the_report(tmp_path):
    with Ntfy(tmp_path, attachment_cache_dir=tmp_path / "files") as ntfy:
        assert send(ntfy.url("anna"), MONTHLY, "<h1>July</h1>") is None
        [message] = ntfy.messages("anna")
        with urlopen(message["attachment"]["url"]) as file:
            assert (message["message"], file.read()) == (MONTHLY.body, b"<h1>July</h1>")


def test_a_server_that_refuses_attachments_still_gets_the_text(tmp_path):
    with Ntfy(tmp_path) as ntfy:
        assert send(ntfy.url("anna"), MONTHLY, "<h1>July</h1>") is None
        assert [each["message"] for each in ntfy.messages("anna")] == [f"{MONTHLY.body} See the page."]


@pytest.mark.parametrize(
    "url", ["ntfy://topic", "ntfys://ntfy.sh/topic", "https://ntfy.sh/topic", "gotifys://h.example/t"]
)
def test_no_report_goes_to_the_public_ntfy_or_a_service_without_attachments(url):
    assert not takes_reports(url)


@pytest.mark.parametrize(
    ("url", "topic"),
    [
        ("ntfy://topic", ReplyTopic("https://ntfy.sh/topic-answers", None)),
        ("ntfys://tk_abc@n.example:8443/t", ReplyTopic("https://n.example:8443/t-answers", "Bearer tk_abc")),
        ("ntfys://me:p%40ss@n.example/t", ReplyTopic("https://n.example/t-answers", "Basic bWU6cEBzcw==")),
        (f"ntfy://n.example/{'t' * 64}", ReplyTopic(f"http://n.example/{'t' * 56}-answers", None)),
        ("pover://user@token", None),
        ("nonsense://x", None),
    ],
)
def test_the_reply_topic_follows_from_the_url(url, topic):
    assert reply_topic(url) == topic


def test_a_failure_is_explained_without_any_part_of_the_url(caplog, capfd):
    with Inbox() as inbox:
        assert send(inbox.url("refuse"), NOTE) == "the service answered with status 500"
    assert send(f"ntfy://me:hush@127.0.0.1:{free_port()}/hush", NOTE).startswith("no connection")
    assert send("nonsense://hush", NOTE) == send("pover://", NOTE) == NOT_A_URL
    assert "hush" not in caplog.text + "".join(capfd.readouterr())
