import re
from datetime import date
from pathlib import Path

import pytest

import gateway.web
from gateway.alerts.wording import subject
from gateway.demo.resident import DEVICES, ROOMS
from gateway.model.commands import Away, Pause
from gateway.model.findings import AlertKind
from gateway.model.periods import MODES, PeriodKind
from gateway.model.time import DAY, HOUR
from gateway.store.database import DATABASE
from tests.flats import at
from tests.web.homes import BAD_NIGHT, NOW, SCREENS
from tests.web.visitor import Visitor


@pytest.fixture
def visitor(full):
    return Visitor(full.url)


def uses(home, device, start, end):
    return sum(key == device for _, key in home.read("starts", start, end))


def test_now_shows_the_state_the_last_sign_and_the_deadline(full, visitor):
    status, text = full.status(), visitor.get("/").text
    assert "All is as usual." in text
    assert f"today at {status.last_sign_of_life.time:%H:%M}" in text
    assert f"Next one due by {status.deadline:%H:%M}" in text
    assert "Not covered" not in text


def test_a_new_home_says_that_it_learns_and_what_is_not_covered(serve):
    text = Visitor(serve().url).get("/").text
    for part in ("still learning", "no alert reaches a phone", "No heartbeat", "Too few whole days"):
        assert part in text


def test_a_gateway_that_does_not_answer_is_never_all_well(full, visitor):
    token, full.hung = visitor.get("/answers").token, True
    for reply in [*map(visitor.get, SCREENS), visitor.answer("away", token=token)]:
        assert (reply.status, "Cannot see" in reply.text, "as usual" in reply.text) == (503, True, False)
    assert "may not have been taken" in reply.text


def test_blindness_shows_on_every_screen_and_today_is_not_compared(full, visitor):
    full.do(full.monitor.lose_sight, NOW - 2 * HOUR)
    full.wait(1)
    assert all("cannot see at the moment" in visitor.get(path).text for path in SCREENS if path != "/report")
    assert "· usually" not in visitor.get("/").text


def test_an_alert_can_be_answered_while_the_history_cannot_be_read(full, visitor):
    full.fall_silent()
    (full.config.data_dir / DATABASE).rename(full.config.data_dir / "aside")
    now = visitor.get("/")
    assert "cannot be read" in now.text
    assert "is looking into it" in visitor.answer("acknowledge", token=now.token).text
    assert visitor.get("/days").status == 500


def test_a_day_is_counted_against_the_usual_days_up_to_the_same_time(full, visitor):
    assert uses(full, "tv", at("2026-09-23 00:00"), at("2026-09-24 00:00")) == 1
    assert "Television once · usually once" in visitor.get("/days/2026-09-23").text
    assert "Television none · usually none" in visitor.get("/").text


def test_the_calendar_tells_types_from_unusual_unseen_and_absent_days(visitor):
    september, july = visitor.get("/days").html, visitor.get("/days?month=2026-07").html
    assert "16 September: An unusual day" in september
    assert "8 September: Not fully seen" in september
    assert "24 September: Not reviewed yet" in september
    assert len(set(re.findall(r"September: Type (\w)", september))) >= 2
    assert "15 July: Away" in july
    assert "The night was restless" in visitor.get(f"/days/{BAD_NIGHT}").text


def test_the_spiral_follows_the_chosen_place(visitor):
    assert re.search(r"most activity in the hour from 2[01]:00", visitor.get("/days?place=tv").html)
    assert re.search(r"most activity in the hour from 0[89]:00", visitor.get("/days?place=toaster").html)


def test_a_month_shows_its_verdict_statistic_matrix_and_every_use(full, visitor):
    record, reply = full.read("months")[-1], visitor.get("/months")
    assert record.month == "2026-08"
    assert "The routine has changed" in reply.text
    assert f"χ² is {record.chi2:.2f}, above its threshold of {record.threshold:.2f}" in reply.text
    assert f"Outside all slots {record.reference_counts[-1]} {record.counts[-1]}" in reply.text
    kettle = re.search(r'aria-label="Kettle.*?class="use" d="([^"]*)"', reply.html, re.S)[1]
    assert kettle.count("M") == uses(full, "kettle", at("2026-08-01 00:00"), at("2026-09-01 00:00"))
    assert "This month is the reference" in visitor.get("/months?month=2026-06").text
    assert "No change of routine" in visitor.get("/months?month=2026-07").text


def test_every_alert_says_why_and_its_links_lead_somewhere(full, visitor):
    alerts = full.read("alerts")
    assert {AlertKind.UNUSUAL_DAY, AlertKind.ROUTINE_CHANGE, AlertKind.BLIND} <= {a.finding.kind for a in alerts}
    for alert in {alert.finding.kind: alert for alert in alerts}.values():
        reply = visitor.get(f"/alerts/{alert.id}")
        assert "Why it was raised" in reply.text
        for link in re.findall(r'class="more" href="([^"]+)"', reply.html):
            assert visitor.get(link).status == 200
    unusual = next(alert for alert in alerts if alert.finding.day == str(BAD_NIGHT))
    assert "usual days, where 100% is enough" in visitor.get(f"/alerts/{unusual.id}").text


def test_devices_with_a_problem_come_first(serve):
    home = serve()
    home.hear("bedroom/motion", occupancy=False, battery=80)
    home.hear("hall/door/availability", state="offline")
    text = Visitor(home.url).get("/devices").text
    assert text.index("Front door Offline") < text.index("Motion sensor in the bedroom Working")
    assert "last heard today at 19:20 · battery 80%" in text
    assert "Kettle Not heard yet" in text


def test_past_days_are_set_as_away_and_go_on_record(full, visitor):
    visitor.answer("away", since="2026-09-01", until="2026-09-03")
    assert full.read("answers", 1)[0].command == Away(since=date(2026, 9, 1), until=date(2026, 9, 3))
    periods = full.read("periods", at("2026-09-02 00:00"), at("2026-09-03 00:00"))
    assert [period.kind for period in periods] == [PeriodKind.AWAY]
    assert "on this page A caregiver has set the resident as away from Tuesday 1" in visitor.get("/answers").text
    assert "2 September: Away" in visitor.get("/days").html
    assert "Time of rising" not in visitor.get("/days/2026-09-02").text
    assert "Of 23 days, 18 were" in visitor.get("/report?first=2026-09").text


def test_a_refused_answer_says_why(serve):
    reply = Visitor(serve().url).answer("away", since="2026-09-28", until="2026-09-25")
    assert 'role="alert">The last day lies before the first.' in reply.html


def test_an_unreadable_form_changes_nothing(serve):
    home = serve()
    visitor = Visitor(home.url)
    forms = [("pause", {"hours": hours}) for hours in ("nan", "inf", "many")]
    forms += [("away", {"until": "soon"}), ("name", {"name": "x" * 101}), ("fine", {"alert": "x"}), ("dance", {})]
    assert {visitor.answer(command, **fields).status for command, fields in forms} == {400}
    assert home.read("answers") == []


def test_mistyped_addresses_are_no_server_errors(visitor):
    expected = {
        200: ["/days?month=1000-01", "/days?month=x&place=x", "/months?month=2999-12", f"/alerts?before={10**30}"],
        400: ["/report?first=x", "/report?first=1000-01"],
        404: ["/days/x", "/days/0001-01-01", "/days/9999-12-31", f"/alerts/{10**30}", "/static/report.css"],
    }
    for status, paths in expected.items():
        assert [visitor.get(path).status for path in paths] == [status] * len(paths)


def test_names_stay_text(serve, lived):
    name = '<i>"x"</i>{0}'
    home = serve(copy_of=lived, devices={**DEVICES, "kettle": {**DEVICES["kettle"], "label": name}})
    visitor = Visitor(home.url)
    visitor.post("/me", by=name)
    visitor.answer("name", name=name, since="2026-09-20")
    for reply in map(visitor.get, ("/", "/days", "/months", "/answers", "/devices", "/report")):
        assert name in reply.text
        assert "<i>" not in reply.html


@pytest.mark.parametrize("keys", [("kettle", "tv"), ROOMS[:3]])
def test_every_screen_works_with_few_devices_and_after_others_were_removed(serve, lived, keys):
    home = serve(copy_of=lived, devices={key: DEVICES[key] for key in keys})
    home.live_until(NOW + DAY)
    home.obey(Pause(), "page")
    assert {Visitor(home.url).get(path).status for path in SCREENS} == {200}


def test_the_catalogue_has_every_entry_that_a_screen_asks_for():
    web = Path(gateway.web.__file__).parent
    source = "".join(path.read_text() for path in (*web.glob("*.py"), *web.glob("templates/*")))
    asked = set(re.findall(r"""(?:\bt|page)\(["'](\w+)["'](?! ~)""", source))
    asked |= {f"{part}_{kind}" for kind in AlertKind for part in ("kind", "reason")}
    asked |= {f"mode_{kind}" for kind in MODES}
    assert len(asked) > 100
    assert asked - subject("page").keys() == set()
