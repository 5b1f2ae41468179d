"""The page's addresses, and what is shown when one cannot be served."""

import gc
import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from flask import Flask, Response, abort, flash, get_flashed_messages, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from gateway.config.settings import Config
from gateway.model.commands import Acknowledge, Back, Fine
from gateway.model.errors import InputError
from gateway.model.findings import Severity
from gateway.model.time import Month, local_date
from gateway.store.reader import reading
from gateway.web.backend import Backend
from gateway.web.forms import LONGEST_NAME, command_of, name_of
from gateway.web.guard import OPEN_TO_ALL, Guesses, RefusedError, form_token, guard, is_admitted
from gateway.web.rendering import Words, render, static_text
from gateway.web.report import POLICY, file_name, recorded_months, render_report, usual_first
from gateway.web.screens import Screens, Values

SCREENS: dict[str, Callable[..., Values]] = {
    "/": Screens.now,
    "/days": Screens.days,
    "/days/<text>": Screens.day,
    "/months": Screens.months,
    "/alerts": Screens.alerts,
    "/alerts/<int:number>": Screens.alert,
    "/answers": Screens.answers,
    "/devices": Screens.devices,
}
ASSETS = {"page.css": "text/css", "plot.css": "text/css", "page.js": "text/javascript", "icon.svg": "image/svg+xml"}

log = logging.getLogger(__name__)


def create_app(config: Config, backend: Backend) -> Flask:
    app, site = Flask(__name__, static_folder=None), _Site(config, backend)
    guard(app, config)
    for address, screen in SCREENS.items():
        app.add_url_rule(address, screen.__name__, partial(site.show, screen))
    app.add_url_rule("/answers", view_func=site.answer, methods=["POST"])
    app.add_url_rule("/me", view_func=site.set_name, methods=["POST"])
    app.add_url_rule("/report", view_func=site.report)
    app.add_url_rule("/sign-in", view_func=site.sign_in, methods=["GET", "POST"])
    app.add_url_rule("/sign-out", view_func=site.sign_out, methods=["POST"])
    app.add_url_rule("/static/<name>", view_func=site.asset)
    app.register_error_handler(Exception, site.explain)
    app.after_request(_tidy_up)
    return app


def _tidy_up(response: Response) -> Response:
    """Each reading of the store leaves cycles behind, which would grow to 1.5 MiB before Python collected them."""
    if response.status_code == 200 and request.endpoint not in OPEN_TO_ALL:
        response.call_on_close(gc.collect)
    return response


class _Site:
    def __init__(self, config: Config, backend: Backend) -> None:
        self._config, self._backend, self._words = config, backend, Words(config)
        self._guesses = Guesses(config.web.password or "")

    def show(self, screen: Callable[..., Values], **arguments: Any) -> str:
        screens = Screens(self._config, self._backend, self._words)
        values = screen(screens, **arguments)
        return self._render(
            screen.__name__,
            config=self._config,
            status=screens.status,
            is_urgent=any(alert.severity is Severity.URGENT for alert in screens.status.alerts),
            time=screens.time,
            today=screens.today,
            by=session.get("by", ""),
            news=get_flashed_messages(with_categories=True),
            **values,
        )

    def answer(self) -> ResponseReturnValue:
        command = command_of(request.form, session.get("by", ""))
        try:
            outcome = self._backend.obey(command, via="page")
        except TimeoutError:
            raise RefusedError(503, "unconfirmed") from None
        flash(self._words.sentences([outcome.text]), "done" if outcome.ok else "refused")
        return redirect(
            url_for("now" if outcome.ok or isinstance(command, Acknowledge | Fine | Back) else "answers"), 303
        )

    def set_name(self) -> ResponseReturnValue:
        name = session["by"] = name_of(request.form)
        flash(self._words.page("name_kept", name=name) if name else self._words.page("name_dropped"), "done")
        return redirect(url_for("answers"), 303)

    def report(self) -> Response:
        config = self._config
        try:
            chosen = {name: Month.parse(request.args[name]) for name in ("first", "last") if name in request.args}
        except ValueError:
            raise RefusedError(400, "bad_form") from None
        with reading(config.data_dir) as reader:
            earliest, latest = recorded_months(config, reader, local_date(self._backend.now(), config.zone))
            last = chosen.get("last", latest)
            first, last = sorted([chosen.get("first", usual_first(earliest, last)), last])
            response = Response(render_report(config, reader, first, last))
        response.headers["Content-Security-Policy"] = f"{POLICY}; frame-ancestors 'none'"
        disposition = "attachment" if "save" in request.args else "inline"
        response.headers.set("Content-Disposition", disposition, filename=file_name(first, last))
        return response

    def sign_in(self) -> ResponseReturnValue:
        if request.method == "POST":
            try:
                self._guesses.check(request.form.get("password", ""), self._backend.now())
            except RefusedError as refusal:
                problem = self._words.page(refusal.entry, **refusal.values)
                return self._render("sign_in", problem=problem, by=name_of(request.form)), refusal.status
            session.clear()
            session.update(signed_in=True, by=name_of(request.form))
        if is_admitted(self._config.web):
            return redirect(url_for("now"), 303)
        return self._render("sign_in", problem=None, by="")

    def sign_out(self) -> ResponseReturnValue:
        session.clear()
        return redirect(url_for("sign_in"), 303)

    def asset(self, name: str) -> Response:
        if name not in ASSETS:
            abort(404)
        return Response(static_text(name), mimetype=ASSETS[name], headers={"Cache-Control": "private, max-age=3600"})

    def explain(self, error: Exception) -> ResponseReturnValue:
        """These pages name neither the home nor its state: they are also shown to those who were refused."""
        page = self._words.page
        match error:
            case RefusedError():
                status, text = error.status, page(error.entry, **error.values)
            case InputError():
                status, text = 400, str(error)
            case TimeoutError():
                status, text = 503, page("no_answer")
            case HTTPException():
                status, text = error.code or 400, page("not_found" if error.code == 404 else "bad_form")
            case _:
                log.error("The page %s failed.", request.endpoint, exc_info=error)
                status, text = 500, page("failed")
        return render("problem", self._words, url=url_for, text=text, blind=status >= 500), status

    def _render(self, template: str, **values: Any) -> str:
        return render(template, self._words, url=url_for, token=form_token(), longest_name=LONGEST_NAME, **values)
