"""One night's analysis: every day that is due, in order, through every method."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta

from gateway.analysis.day_review import review_day
from gateway.analysis.diary import Diary
from gateway.analysis.month_review import review_routine
from gateway.analysis.waits import learn_waits
from gateway.model.night import NightJob, NightResult
from gateway.model.time import dates

MAX_DAYS_A_JOB = 1000
"""Keeps a long catch-up within the child's time limit; the monitor asks again for the rest."""
NEWS_DAYS = 3
"""An odd day longer ago than this is no longer worth a message."""

log = logging.getLogger(__name__)


def analyse(job: NightJob, diary: Diary) -> NightResult:
    diary.advance(job.now)
    learnt = job.learnt
    result = NightResult(learnt=learnt)
    first = max((learnt.through or date.min) + timedelta(days=1), diary.first_day or job.through + timedelta(days=1))
    last = min(job.through, first + timedelta(days=MAX_DAYS_A_JOB - 1))
    for day in dates(first, last):
        news = (job.through - day).days < NEWS_DAYS and not (learnt.quiet_through and day <= learnt.quiet_through)
        if news:
            learnt.routine.told, learnt.told_before = learnt.told_before | learnt.routine.told, {}
        with _surviving(result):
            record, findings = review_day(diary, day, learnt.days, thorough=news)
            result.days.append(record)
            result.findings += findings if news else []
        with _surviving(result):
            review = review_routine(diary, day, learnt.routine, job.reporting, thorough=news)
            result.months += review.months
            result.findings += review.findings if news else []
            result.faults = review.faults if news else []
    learnt.through = last
    if last == job.through:
        with _surviving(result):
            learnt.waits = learn_waits(diary, last + timedelta(days=1))
    return result


@contextmanager
def _surviving(result: NightResult) -> Iterator[None]:
    """A day that one method cannot digest must not jam the other methods, or the days after it."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        if not result.failed:
            log.exception("A method of the nightly analysis failed.")
        result.failed = True
