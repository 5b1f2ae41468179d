"""One attempt to deliver a letter through Apprise. This runs in a child process, never in the resident one."""

import json
import logging
import re
from base64 import b64encode
from typing import Any
from urllib.parse import urlsplit

import apprise
from apprise.attachment.memory import AttachMemory
from apprise.plugins import N_MGR, url_to_dict

from gateway.alerts.letters import Letter
from gateway.config.settings import Config, Recipient
from gateway.daemon.ntfy import ReplyTopic
from gateway.model.time import Month

ALARM_SETTINGS: dict[str, dict[str, Any]] = {
    "NotifyBark": {"level": "critical"},
    "NotifyGotify": {"priority": "emergency"},
    "NotifyJoin": {"priority": "emergency"},
    "NotifyNtfy": {"priority": "max"},
    "NotifyOpsgenie": {"priority": "1"},
    "NotifyProwl": {"priority": "emergency"},
    # Pushover rings again by itself until it is dismissed; that ends when the gateway's own repeat is due.
    "NotifyPushover": {"priority": "emergency", "interval": 120, "expire": 900},
    "NotifyPushSafer": {"priority": "emergency"},
    "NotifySMSEagle": {"priority": "high"},
}
"""By plugin, what makes a message ring. Services that map Apprise's type to a priority get that from `FAILURE`."""
NOT_A_URL = "Apprise does not accept the URL; check its spelling and that no part is missing"
_PUBLIC_NTFY = "https://ntfy.sh"
_TOPIC_LENGTH, _REPLY_SUFFIX = 64, "-answers"


class _Reason(logging.Handler):
    """Apprise's own log lines name topics and addresses, so only the kind of failure is taken from them."""

    text = "the service did not accept the message"

    def emit(self, record: logging.LogRecord) -> None:
        line = record.getMessage()
        if status := re.search(r"error=([1-5]\d\d)", line):
            hint = "; check the login or token" if status[1] in ("401", "403") else ""
            self.text = f"the service answered with status {status[1]}{hint}"
        elif "connection" in line.lower():
            self.text = "no connection to the service; check its address and the internet"


def send(url: str, letter: Letter, report: str | None = None) -> str | None:
    """Return why it failed, in words that hold no secret, or `None`."""
    reason = _listen_to_apprise()
    service = service_for(url, letter)
    if service is None:
        return NOT_A_URL
    if report:
        attachment = AttachMemory(report, name=f"report-{letter.month}.html", mimetype="text/html")
        if _notify(service, letter, letter.body, attachment):
            return None
    body = f"{letter.body} {letter.without_report}" if letter.month else letter.body
    return None if _notify(service, letter, body) else reason.text


def send_with_report(config: Config, recipient: Recipient, letter: Letter) -> str | None:
    # An alarm does not wait for the page's and the store's libraries to load.
    from gateway.store.reader import reading
    from gateway.web.report import recorded_months, render_report, usual_first

    report, last = None, Month.parse(letter.month or "")
    if takes_reports(recipient.url):
        with reading(config.data_dir) as reader:
            earliest, _ = recorded_months(config, reader, last.last_day)
            report = render_report(config, reader, usual_first(earliest, last), last, recipient.language)
    return send(recipient.url, letter, report)


def takes_reports(url: str) -> bool:
    """The public ntfy server would hand the report to anyone who has its link, and deletes it after three hours."""
    _listen_to_apprise()
    service = _instantiate(_parse(url))
    topic = _reply_topic(service)
    public = topic is not None and urlsplit(topic.url).hostname == urlsplit(_PUBLIC_NTFY).hostname
    return service is not None and service.attachment_support and not public


def reply_topic(url: str) -> ReplyTopic | None:
    """Where the buttons of messages to this URL send their tokens; `None` if it is not ntfy."""
    _listen_to_apprise()
    return _reply_topic(_instantiate(_parse(url)))


def service_for(url: str, letter: Letter) -> Any:
    settings = _parse(url)
    if settings is None:
        return None
    settings.setdefault("overflow", "split")  # Otherwise a service with a short limit may refuse the whole message.
    if letter.alarm:
        plugin = N_MGR[settings["schema"]].__name__
        settings |= ALARM_SETTINGS.get(plugin, {})
        settings.pop("delay", None)
        if plugin == "NotifyEmail":
            settings["headers"] = {**settings.get("headers", {}), "X-Priority": "1", "Importance": "high"}
    if letter.buttons and (topic := _reply_topic(_instantiate(settings))):
        actions = [
            {"action": "http", "label": label, "url": topic.url, "method": "POST", "body": token, "clear": True}
            for label, token in letter.buttons.items()
        ]
        settings["actions"] = json.dumps(actions)
    return _instantiate(settings)


def _parse(url: str) -> Any:
    return url_to_dict(url)  # type: ignore[no-untyped-call]


def _instantiate(settings: dict[str, Any] | None) -> Any:
    # With Apprise's own image addresses, each phone would fetch an icon from GitHub.
    asset = apprise.AppriseAsset(app_id="adl-gateway", app_desc="adl-gateway", image_url_mask="", image_url_logo="")
    return apprise.Apprise.instantiate(dict(settings), asset=asset) if settings else None


def _notify(service: Any, letter: Letter, body: str, attachment: AttachMemory | None = None) -> bool:
    return bool(
        apprise.Apprise(service).notify(
            title=letter.title,
            body=body,
            body_format=apprise.NotifyFormat.TEXT,
            notify_type=apprise.NotifyType.FAILURE if letter.alarm else apprise.NotifyType.INFO,
            attach=attachment,
        )
    )


def _reply_topic(service: Any) -> ReplyTopic | None:
    if type(service).__name__ != "NotifyNtfy" or not service.topics:
        return None
    port = f":{service.port}" if service.port else ""
    server = _PUBLIC_NTFY if service.mode == "cloud" else f"http{'s' * service.secure}://{service.host}{port}"
    login = b64encode(f"{service.user or ''}:{service.password or ''}".encode()).decode()
    authorization = f"Bearer {service.token}" if service.token else f"Basic {login}" if service.user else None
    topic = min(service.topics)[: _TOPIC_LENGTH - len(_REPLY_SUFFIX)] + _REPLY_SUFFIX
    return ReplyTopic(f"{server}/{topic}", authorization)


def _listen_to_apprise() -> _Reason:
    logger, reason = logging.getLogger("apprise"), _Reason(logging.WARNING)
    logger.handlers, logger.propagate = [reason], False
    return reason
