"""The report: one printable file of trends, which loads nothing and describes without judging."""

from datetime import date
from typing import NamedTuple

from gateway.alerts.wording import Wording
from gateway.config.settings import Config, Language
from gateway.model.errors import InputError
from gateway.model.periods import MODES, PeriodKind
from gateway.model.time import DAY, Month, local_date
from gateway.store.reader import Reader
from gateway.web.activity import bounds, first_day
from gateway.web.rendering import Words, render, static_text
from gateway.web.trends import FEWEST_DAYS, MEASURES, Trends

MOST_MONTHS = 240
USUAL_MONTHS = 6
MOST_VERDICTS, MOST_NOTES = 6, 40
POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class Note(NamedTuple):
    first: date
    last: date
    text: str


def recorded_months(config: Config, reader: Reader, today: date) -> tuple[Month, Month]:
    """The first month with any history, and the last with a reviewed day; without any, the present one."""
    last = Month.of(reader.learnt().through or today)
    return min(Month.of(first_day(reader, config.zone) or today), last), last


def usual_first(earliest: Month, last: Month) -> Month:
    return min(max(earliest, last.plus(1 - USUAL_MONTHS)), last)


def file_name(first: Month, last: Month) -> str:
    return f"report-{first}.html" if first == last else f"report-{first}-to-{last}.html"


def render_report(config: Config, reader: Reader, first: Month, last: Month, language: Language | None = None) -> str:
    words = Words(config, language)
    _check(first, last, words)
    trends = Trends(reader, first, last, config.zone)
    changed = [(each.month, words.sentences(each.verdict)) for each in reader.months_from(first, last) if each.changed]
    return render(
        "report",
        words,
        first=first,
        last=last,
        days=(trends.last_day - first.first_day).days + 1,
        trends=trends,
        missing=[measure for measure in MEASURES if measure not in trends.measures],
        fewest_days=FEWEST_DAYS,
        changed=changed,
        most_verdicts=MOST_VERDICTS,
        notes=_notes(config, reader, words, first, last),
        most_notes=MOST_NOTES,
        devices=[words.name(key) for key in config.devices if config.shows_routine(key)],
        policy=POLICY,
        style=static_text("plot.css") + static_text("report.css"),
    )


def _check(first: Month, last: Month, wording: Wording) -> None:
    if last < first:
        raise InputError(wording("report.backwards", first=first, last=last))
    if first.plus(MOST_MONTHS) <= last:
        raise InputError(wording("report.too_long", count=MOST_MONTHS))


def _notes(config: Config, reader: Reader, words: Words, first: Month, last: Month) -> list[Note]:
    """What caregivers have set, and so explains a gap or a bend. Days in a row with one name are one note."""
    start, end = bounds(first.first_day, last.last_day, config.zone)
    notes: list[Note] = []
    for period in reader.periods(start, end, (*MODES, PeriodKind.NAMED, PeriodKind.NEW_NORMAL)):
        if period.kind is PeriodKind.NEW_NORMAL:
            day = local_date(period.start, config.zone)
            notes.append(Note(day, day, words("report.new_normal")))
        elif period.overlap(start, end) >= DAY / 4:
            named = period.kind is PeriodKind.NAMED
            text = words("report.named", name=period.note) if named else words.page(f"mode_{period.kind}")
            note = Note(local_date(period.start, config.zone), local_date(period.end - 1, config.zone), text)
            if notes and notes[-1].text == text and (note.first - notes[-1].last).days <= 1:
                earlier = notes.pop()
                note = Note(earlier.first, max(earlier.last, note.last), text)
            notes.append(note)
    return notes
