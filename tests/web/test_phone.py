"""The page in Chromium, at the width of a small phone."""

import pytest
from playwright.sync_api import expect

from gateway.model.status import State
from gateway.model.time import HOUR, MINUTE
from tests.web.homes import COVERED, SCREENS

expect.set_options(timeout=30_000)


def headline(phone):
    return phone.get_by_role("heading", level=1)


def tap(phone, name, role="button"):
    phone.get_by_role(role, name=name, exact=True).tap()


def test_an_alert_is_acknowledged_and_the_home_then_set_to_away(phone, full):
    phone.goto(full.url)
    expect(headline(phone)).to_have_text("All is as usual.")
    tap(phone, "Answers", "link")
    phone.locator("summary", has_text="Your name").tap()
    phone.get_by_label("Your name").fill("Anna")
    tap(phone, "Remember on this device")
    expect(phone.get_by_role("status")).to_contain_text("Anna")

    full.fall_silent()
    tap(phone, "Now", "link")
    expect(headline(phone)).to_have_text("Something needs your attention.")
    expect(phone.get_by_role("article")).to_contain_text("no sign of life")
    expect(phone.get_by_role("button", name="I'm on it")).to_be_in_viewport(ratio=1)
    tap(phone, "I'm on it")
    expect(phone.get_by_role("article")).to_contain_text("Anna is looking into it.")
    assert [alert.acknowledged_by for alert in full.status().alerts] == ["Anna"]

    tap(phone, "Is away…", "link")
    phone.get_by_label("Last day").first.fill("2026-09-28")
    tap(phone, "Set as away")
    expect(headline(phone)).to_have_text("Away until Monday 28 September.")
    assert (full.status().state, full.status().alerts) == (State.AWAY, [])

    tap(phone, "Back to everyday life")
    expect(headline(phone)).to_have_text("All is as usual.")
    tap(phone, "Answers", "link")
    expect(phone.locator("#record li")).to_contain_text(["has resumed", "as away", "is looking into it"])


def test_an_alert_is_answered_by_keyboard_alone(phone, full):
    full.fall_silent()
    phone.goto(full.url)
    for key in ("Tab", "Enter", "Tab", "Tab"):
        phone.keyboard.press(key)
    expect(phone.get_by_role("button", name="That was fine")).to_be_focused()
    phone.keyboard.press("Enter")
    expect(phone.get_by_role("status")).to_contain_text("all was well")
    assert full.status().alerts == []


def test_a_tab_left_open_follows_the_home_and_admits_when_it_cannot(phone, full):
    phone.clock.install()
    phone.goto(full.url)
    full.hung = True
    phone.clock.run_for(21_000)
    expect(headline(phone)).to_contain_text("Cannot see")

    full.hung = False
    full.fall_silent()
    phone.clock.run_for(21_000)
    expect(headline(phone)).to_have_text("Something needs your attention.")
    expect(phone.get_by_role("button", name="I'm on it")).to_be_visible()

    full.page.stop()
    phone.clock.run_for(21_000)
    expect(headline(phone)).to_contain_text("Cannot see")


def test_the_other_forms_are_filled_in_and_taken(phone, full):
    def submit(summary, button, **fields):
        phone.goto(f"{full.url}/answers")
        card = phone.locator("details", has=phone.locator("summary", has_text=summary))
        card.locator("summary").tap()
        for label, value in fields.items():
            card.get_by_label(label, exact=True).fill(value)
        for choice in card.get_by_role("radio").all()[:1]:
            choice.check()
        card.get_by_role("button", name=button).tap()
        expect(phone.get_by_role("status")).to_be_visible()

    submit("Visitors", "Note visitors")
    submit("New normal", "Accept")
    submit("Name some days", "Save", Name="a cold")
    submit("Name a type", "Save", Name="at home")
    submit("Pause", "Pause now", Hours="1.5")
    kinds = [(type(answer.command).__name__, answer.outcome.ok) for answer in full.read("answers", 5)]
    assert kinds == [(kind, True) for kind in ("Pause", "Name", "Name", "NewNormal", "Visitors")]
    assert full.status().modes[-1].until.timestamp() == full.now() + HOUR + 30 * MINUTE


def test_the_button_saves_the_report_of_the_chosen_months(phone, full):
    phone.goto(f"{full.url}/months")
    phone.get_by_label("From").select_option("2026-07")
    with phone.expect_download() as download:
        tap(phone, "Save as a file")
    assert download.value.suggested_filename == "report-2026-07-to-2026-09.html"
    assert "July 2026 to September 2026" in download.value.path().read_text()


@pytest.mark.parametrize(("language", "has_history"), [("en", False), ("de", True)])
def test_every_screen_fits_the_phone_names_its_parts_and_loads_nothing_foreign(
    phone, serve, lived, language, has_history
):
    home = serve(copy_of=has_history and lived, language=language, **COVERED)
    home.fall_silent()
    addresses, complaints = [], []
    phone.on("request", lambda request: addresses.append(request.url))
    phone.on(
        "console", lambda message: complaints.append(message.text) if "favicon" not in str(message.location) else 0
    )
    phone.on("pageerror", lambda error: complaints.append(error))
    devtools = phone.context.new_cdp_session(phone)
    for path in (*SCREENS, "/alerts/1"):
        assert phone.goto(home.url + path).ok
        phone.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert phone.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert headline(phone).count() == 1, path
        assert phone.locator("html").get_attribute("lang") == language
        nameless = [
            node["role"]["value"]
            for node in devtools.send("Accessibility.getFullAXTree")["nodes"]
            if node["role"]["value"] in ("link", "button", "image", "textbox", "combobox", "radio", "Date")
            and not node["name"]["value"]
        ]
        assert nameless == [], path
    assert complaints == []
    assert all(address.startswith((home.url, "data:")) for address in addresses)
