"""Who may see the page and answer on it. It tells when the flat is empty."""

import hmac
import ipaddress
import logging
import secrets
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from threading import Lock
from urllib.parse import urlsplit

from flask import Flask, Response, redirect, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from werkzeug.wrappers import Response as AnyResponse

from gateway.config.checks import is_loopback
from gateway.config.settings import Config, Web
from gateway.model.time import DAY, MINUTE

KEY_FILE, KEY_BYTES = "page.key", 32
SIGNED_IN_FOR = timedelta(days=90)
"""From the last visit: nobody should have to look for a password at three in the morning."""
FREE_GUESSES, FIRST_WAIT_S, LONGEST_WAIT_S = 5, MINUTE, 15 * MINUTE
OPEN_TO_ALL = ("sign_in", "asset")
PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}

log = logging.getLogger(__name__)


class RefusedError(Exception):
    """`entry` names the explanation in the page's catalogue."""

    def __init__(self, status: int, entry: str, **values: float) -> None:
        self.status, self.entry, self.values = status, entry, values


class Guesses:
    """One count for all comers, as behind a proxy they share an address. Phones that are signed in stay so."""

    def __init__(self, password: str) -> None:
        self._password, self._lock = password.encode(), Lock()
        self._wrong, self._last_wrong = 0, 0.0

    def check(self, guess: str, now: float) -> None:
        with self._lock:
            self._last_wrong = min(self._last_wrong, now)  # A clock that was put back must not lock everyone out.
            if now - self._last_wrong > DAY:
                self._wrong = 0
            if self._wrong >= FREE_GUESSES:
                wait = min(FIRST_WAIT_S * 2 ** min(self._wrong - FREE_GUESSES, 10), LONGEST_WAIT_S)
                if (left := self._last_wrong + wait - now) > 0:
                    raise RefusedError(429, "too_many_guesses", wait=max(left, MINUTE))
            if not hmac.compare_digest(guess.encode(), self._password):
                self._wrong, self._last_wrong = self._wrong + 1, now
                log.warning("A wrong password was given for the page (%d in a row).", self._wrong)
                raise RefusedError(403, "wrong_password")
            self._wrong = 0


class _Cookie(SecureCookieSessionInterface):
    def __init__(self, web: Web) -> None:
        self._public = urlsplit(web.public_url or "")

    def get_cookie_secure(self, app: Flask) -> bool:
        return self._public.scheme == "https" and _host_name() == self._public.hostname


def guard(app: Flask, config: Config) -> None:
    web = config.web
    # With the password in the key, changing it signs every phone out.
    app.secret_key = hmac.digest(_stored_key(config.data_dir / KEY_FILE), (web.password or "").encode(), "sha256")
    app.session_interface = _Cookie(web)
    app.config.update(
        SESSION_COOKIE_NAME=f"adl-{zlib.crc32(config.home.name.encode()):x}",  # Several homes may share a host name.
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=SIGNED_IN_FOR,
    )
    is_ours = _host_check(web)

    @app.before_request
    def admit() -> AnyResponse | None:
        if not is_ours(_host_name()):
            raise RefusedError(421, "foreign_host")
        if not web.password and any(name in request.headers for name in PROXY_HEADERS):
            raise RefusedError(403, "proxy_needs_password")
        if request.method == "POST" and not _is_own_form():
            raise RefusedError(403, "forged")
        if not is_admitted(web) and request.endpoint not in OPEN_TO_ALL:
            return redirect(url_for("sign_in"), 303)
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response


def is_admitted(web: Web) -> bool:
    return not web.password or bool(session.get("signed_in"))


def form_token() -> str:
    session.permanent = True
    return str(session.setdefault("token", secrets.token_urlsafe(24)))


def _is_own_form() -> bool:
    """Cookies do not tell ports or sibling names apart, so the browser's own word counts as well as the token."""
    given, expected = request.form.get("token", ""), session.get("token")
    from_here = request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
    return from_here and expected is not None and hmac.compare_digest(given.encode(), expected.encode())


def _host_name() -> str:
    try:
        return urlsplit(f"//{request.headers.get('Host', '')}").hostname or ""
    except ValueError:
        return ""


def _host_check(web: Web) -> Callable[[str], bool]:
    """A foreign site can point its own name at this machine (DNS rebinding), but cannot take on a bare address."""
    names = {web.host.lower(), urlsplit(web.public_url or "").hostname}

    def is_ours(name: str) -> bool:
        if web.password:
            with suppress(ValueError):
                return bool(ipaddress.ip_address(name))
        return name in names or is_loopback(name)

    return is_ours


def _stored_key(path: Path) -> bytes:
    """On a full disk the key lasts only until the next start, which costs a sign-in and not the page."""
    with suppress(OSError):
        if len(key := path.read_bytes()) == KEY_BYTES:
            return key
    key = secrets.token_bytes(KEY_BYTES)
    with suppress(OSError):
        path.touch(mode=0o600)
        path.write_bytes(key)
    return key
