import pytest

from gateway.alerts.buttons import redeem
from gateway.model.commands import Acknowledge, Away, Fine, NewNormal
from gateway.model.findings import phrase
from tests.alerts.phones import CHANGE, FAULT, URGENT, Phones


def told_of(*findings):
    phones = Phones()
    phones.holds(*findings)
    phones.wait()
    return phones


def press(phones, token, name="anna"):
    return redeem(phones.outbox.state, name, token, phones.now)


def test_a_message_carries_the_answers_that_fit_it():
    phones = told_of(URGENT, CHANGE, FAULT)
    phones.outbox.announce([phrase("answers.away_ended")], phones.now)
    phones.outbox.announce([phrase("answers.paused_ended")], phones.now)
    phones.wait()
    assert [{label: press(phones, token) for label, token in each.buttons.items()} for each in phones.got["anna"]] == [
        {
            "I'm on it": Acknowledge(by="anna", alert=1),
            "That was fine": Fine(by="anna", alert=1),
            "Away for a week": Away(by="anna"),
        },
        {"New normal": NewNormal(by="anna"), "That was fine": Fine(by="anna", alert=2)},
        {"Away for a week": Away(by="anna")},
        {},
    ]
    assert not phones.got["tech"][0].buttons


def test_a_token_is_good_once_across_restarts_and_the_repeat_brings_a_new_one():
    phones = told_of(URGENT)
    token = phones.got["anna"][0].buttons["I'm on it"]
    phones.restart()
    assert press(phones, token)
    phones.restart()
    assert press(phones, token) is None
    phones.wait(15)
    assert press(phones, phones.got["anna"][1].buttons["I'm on it"])


def test_a_token_serves_no_other_answer_alert_person_or_gateway():
    phones = told_of(URGENT)
    token = phones.got["anna"][0].buttons["That was fine"]
    assert press(phones, token.replace("fine", "away")) is None
    assert press(phones, token.replace(".1.", ".2.")) is None
    assert press(phones, token, "ben") is None
    assert press(told_of(URGENT), token) is None
    assert press(phones, token)


@pytest.mark.parametrize("text", ["", "hello", "1.1.fine.1." + "0" * 32, "9" * 5000 + ".1.fine.1." + "0" * 32, "ü"])
def test_other_text_on_the_reply_topic_leaves_no_trace(text):
    phones = told_of(URGENT)
    assert press(phones, text) is None
    assert not phones.outbox.state.pressed


def test_an_old_button_changes_nothing_and_says_so_once():
    phones = told_of(URGENT)
    token = phones.got["anna"][0].buttons["Away for a week"]
    phones.now += 2 * 86400
    assert press(phones, token).text == phrase("messages.too_old")
    assert press(phones, token) is None
