"""A parcel as its recipient reads it."""

import logging

from msgspec import Struct

from gateway.alerts.dispatch import Parcel
from gateway.alerts.wording import Wording
from gateway.config.settings import Config, Recipient
from gateway.model.alerts import Delivery, Purpose
from gateway.model.findings import Audience, Phrase, phrase
from gateway.model.time import MINUTE

DATED_AFTER_S = 10 * MINUTE
MAX_SUMMARY_LINES = 8
log = logging.getLogger(__name__)


class Letter(Struct, frozen=True, kw_only=True):
    title: str
    body: str
    alarm: bool = False
    buttons: dict[str, str] = {}
    """The token for each label."""
    month: str | None = None
    """The month whose report goes with it."""
    without_report: str = ""
    """Added to the body where the report cannot go."""


def write(config: Config, parcel: Parcel, tokens: dict[str, str], now: float) -> Letter:
    wording, first = Wording(config, parcel.recipient.language), parcel.deliveries[0]
    warning = [wording("messages.amid_alarm")] * parcel.amid_alarm
    if parcel.summary:
        return Letter(title=_title(wording, "summary"), body="\n".join(warning + _summary(wording, parcel.deliveries)))
    dated = [phrase("messages.written", time=first.created)] * (now - first.created > DATED_AFTER_S)
    return Letter(
        title=_title(wording, _heading(parcel)),
        body="\n".join([*warning, _sentences(wording, first.text + dated)]),
        alarm=parcel.alarm,
        buttons={wording(f"messages.button_{answer}"): token for answer, token in tokens.items()},
        month=first.month,
        without_report=wording("messages.report_elsewhere"),
    )


def trial_letter(config: Config, recipient: Recipient, alarm: bool) -> Letter:
    wording, entry = Wording(config, recipient.language), "test_urgent" if alarm else "test"
    return Letter(title=_title(wording, entry), body=wording(f"messages.{entry}"), alarm=alarm)


def _title(wording: Wording, heading: str) -> str:
    return " ".join(f"{wording.home}: {wording(f'messages.title_{heading}')}".split())


def _heading(parcel: Parcel) -> str:
    first = parcel.deliveries[0]
    if parcel.alert and not parcel.alarm:
        return "fault" if parcel.alert.finding.audience is Audience.TECHNICIAN else "notice"
    # Only the resident's own movement may be headed "all clear"; a door that opens may be the neighbour.
    if first.purpose is Purpose.ALL_CLEAR and (parcel.amid_alarm or first.text[0].key != "alerts.moving_again"):
        return Purpose.ANNOUNCEMENT
    return first.purpose


def _summary(wording: Wording, deliveries: list[Delivery]) -> list[str]:
    endings = {each.alert: each.text for each in deliveries if each.purpose is Purpose.ALL_CLEAR}
    entries = [each for each in deliveries if each.purpose is not Purpose.ALL_CLEAR]
    shown = sorted(entries, key=lambda each: (each.urgent, each.id))[-MAX_SUMMARY_LINES:]
    lines = [wording("messages.summary")]
    for each in sorted(shown, key=lambda each: each.created):
        text = each.text + endings.get(each.alert, [])
        lines.append(f"• {wording.moment(each.created)}: {_sentences(wording, text)}")
    return lines + [wording("messages.summary_cut")] * (len(shown) < len(entries))


def _sentences(wording: Wording, text: list[Phrase]) -> str:
    try:
        return wording.sentences(text)
    except Exception:  # A message that an earlier release stored may name an entry that is gone. It must still ring.
        log.exception("Could not word a message")
        return wording("messages.unworded")
