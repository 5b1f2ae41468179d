"""Which changes are news: a lasting one is told once, and again only if it grows."""

from datetime import date, timedelta

from gateway.analysis.routine_change import Change, ChangeKind
from gateway.model.months import Told

SETTLING = timedelta(days=35)
"""A change is first seen in weeks that are part old, part new. Its true size shows once the old have passed."""
GROWTH = 0.75
"""It has grown once it is larger by this share of the least change: by about an hour, or by another fifth."""


def take_news(changes: list[Change], told: dict[str, Told], day: date, telling: bool) -> list[Change]:
    """What to tell the caregiver now, which is thereby noted as told."""
    settling = {key.partition(":")[0]: each for key, each in told.items() if _settling(each, day)}
    if settling.keys() & {ChangeKind.LATER, ChangeKind.EARLIER}:
        # Weeks that are only partly shifted seem to lose and gain habits. One that is real will still be there after.
        changes = [change for change in changes if change.kind not in (ChangeKind.DROPPED, ChangeKind.NIGHTS)]
    news = []
    for change in changes:
        known = told.get(change.key)
        if kin := settling.get(change.kind):
            told[change.key] = Told(kin.day, max(change.strength, known.strength if known else 0))
        elif known is None or change.strength >= known.strength + GROWTH:
            news.append(change)
    if not telling:
        return []
    told.update({change.key: Told(str(day), change.strength) for change in news})
    return news


def forget_ended(lingering: list[Change], told: dict[str, Told], day: date) -> None:
    """Forget each change of which not even a trace is left, so that its return is news."""
    keys = {change.key for change in lingering}
    for key in [key for key, each in told.items() if ":" in key and key not in keys and not _settling(each, day)]:
        del told[key]


def _settling(told: Told, day: date) -> bool:
    return day - date.fromisoformat(told.day) < SETTLING
