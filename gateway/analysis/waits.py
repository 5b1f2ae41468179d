"""Learns how long to wait for the next sign of life."""

from datetime import date

from gateway.analysis.diary import Diary
from gateway.model.waits import Waits


def learn_waits(diary: Diary, today: date) -> Waits:
    return Waits()
