import socket

import pytest

from gateway.model.time import DAY, MINUTE
from gateway.web.guard import FREE_GUESSES, KEY_FILE, Guesses, RefusedError
from gateway.web.server import start_page
from tests.mosquitto import listens
from tests.web.homes import PASSWORD, SCREENS
from tests.web.visitor import Visitor


@pytest.fixture
def locked(serve):
    return serve(web={"password": PASSWORD, "public_url": "https://flat.example.org"})


def test_nothing_is_shown_or_taken_before_signing_in(locked):
    visitor = Visitor(locked.url)
    for path in (*SCREENS, "/alerts/1", "/nowhere"):
        reply = visitor.get(path)
        assert reply.url.endswith("/sign-in")
        assert "Demo flat" not in reply.html
    assert visitor.answer("away").url.endswith("/sign-in")
    assert locked.read("answers") == []


def test_the_password_lets_in_until_signing_out(locked):
    visitor = Visitor(locked.url)
    assert visitor.sign_in("wröng").status == 403
    assert "Demo flat" in visitor.sign_in(PASSWORD).text
    visitor.post("/sign-out")
    assert visitor.get("/").url.endswith("/sign-in")


def test_signing_in_outlasts_a_restart_but_not_a_new_password(serve, tmp_path):
    def restarted(password):
        visitor.url = serve(tmp_path, web={"password": password}).url
        return visitor.get("/").url

    visitor = Visitor(serve(tmp_path, web={"password": PASSWORD}).url)
    visitor.sign_in(PASSWORD)
    assert not restarted(PASSWORD).endswith("/sign-in")
    assert restarted("another password").endswith("/sign-in")
    assert (tmp_path / KEY_FILE).stat().st_mode & 0o077 == 0


def test_the_page_works_where_its_key_cannot_be_stored(serve, tmp_path):
    (tmp_path / KEY_FILE).mkdir()
    assert "Demo flat" in Visitor(serve(tmp_path, web={"password": PASSWORD}).url).sign_in(PASSWORD).text


def test_wrong_passwords_make_everyone_wait_who_is_not_signed_in(locked, caplog):
    caregiver = Visitor(locked.url)
    caregiver.sign_in(PASSWORD)
    assert {Visitor(locked.url).sign_in("mistyped").status for _ in range(FREE_GUESSES)} == {403}
    assert Visitor(locked.url).sign_in(PASSWORD).status == 429
    assert "Demo flat" in caregiver.get("/").text
    locked.wait(MINUTE)
    assert "Demo flat" in Visitor(locked.url).sign_in(PASSWORD).text
    assert "mistyped" not in caplog.text


def status_of(guesses, guess, now):
    try:
        guesses.check(guess, now)
    except RefusedError as refusal:
        return refusal.status
    return 200


def test_about_a_hundred_guesses_a_day_are_looked_at():
    guesses = Guesses(PASSWORD)
    assert 96 <= [status_of(guesses, "no", now) for now in range(0, DAY, 10)].count(403) <= 105


def test_a_clock_put_back_does_not_prolong_the_wait():
    guesses = Guesses(PASSWORD)
    for _ in range(FREE_GUESSES):
        status_of(guesses, "no", 365 * DAY)
    assert [status_of(guesses, PASSWORD, now) for now in (0, MINUTE)] == [429, 200]


@pytest.mark.parametrize(
    ("host", "without_password", "with_password"),
    [
        ("localhost:8480", 200, 200),
        ("[::1]:8480", 200, 200),
        ("192.0.2.7:8480", 421, 200),
        ("FLAT.example.org", 421, 200),
        ("other.example.org", 421, 421),
        ("localhost.example.org", 421, 421),
        ("[", 421, 421),
    ],
)
def test_the_page_answers_only_to_its_own_names(serve, locked, host, without_password, with_password):
    statuses = [Visitor(home.url).get("/static/page.css", {"Host": host}).status for home in (serve(), locked)]
    assert statuses == [without_password, with_password]


def test_a_proxy_gets_nothing_while_there_is_no_password(serve):
    reply = Visitor(serve().url).get("/", {"X-Forwarded-For": "192.0.2.7"})
    assert (reply.status, "web.password" in reply.text, "Demo flat" in reply.text) == (403, True, False)


def test_only_the_page_s_own_forms_are_taken(serve):
    home = serve()
    visitor = Visitor(home.url)
    others_token = Visitor(home.url).get("/answers").token
    replies = [visitor.answer("away", token="")]
    visitor.get("/answers")
    replies += [visitor.answer("away", token=token) for token in ("", "ü", others_token)]
    replies += [visitor.answer("away", headers={"Sec-Fetch-Site": site}) for site in ("cross-site", "same-site")]
    assert {reply.status for reply in replies} == {403}
    visitor.get("/answers?command=away")
    assert home.read("answers") == []


def test_screens_are_neither_cached_nor_framed(serve):
    visitor = Visitor(serve().url)
    for path in (*SCREENS, "/nowhere"):
        headers = visitor.get(path).headers
        assert headers["Cache-Control"] == "no-store"
        assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(headers["Content-Security-Policy"].split("; "))


def test_a_port_in_use_is_an_oserror_and_stopping_frees_it(serve):
    home = serve()
    with pytest.raises(OSError, match="in use"):
        start_page(home.config, home)
    with socket.create_connection(("127.0.0.1", home.page.port)):
        assert Visitor(home.url).get("/").status == 200
        home.page.stop()
        assert not listens(home.page.port)
        assert Visitor(home.serve().url).get("/").status == 200
