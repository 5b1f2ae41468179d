"""The months that the demo's resident has already lived, put through the same monitor as live messages."""

from collections.abc import Callable
from datetime import date, timedelta
from itertools import groupby

from gateway.config.settings import Config
from gateway.demo.resident import Habits, live
from gateway.model.commands import Away
from gateway.model.time import HOUR, Month, instant_at, local_date
from gateway.recordings.replay import Replay
from gateway.store.writer import Store

WHOLE_MONTHS = 4
LATER_BY_S = 2 * HOUR


class Story:
    """What happens to the resident, counted back from today. The gateway is told only of the holiday."""

    def __init__(self, today: date) -> None:
        self.today = today
        self.first_day = Month.of(today).plus(-WHOLE_MONTHS).first_day
        self.outage = today - timedelta(days=66)
        self.holiday = today - timedelta(days=52), today - timedelta(days=49)
        self.bad_day = today - timedelta(days=34)
        self.change = today - timedelta(days=16)

    def habits(self, day: date) -> Habits:
        if self.holiday[0] <= day <= self.holiday[1]:
            return Habits(away=True)
        if day == self.bad_day:
            return Habits(night_visits=7, bathroom_visits=14, goes_out=False)
        # At home from today on, so that there is something to watch.
        return Habits(shift_s=LATER_BY_S * (day >= self.change), goes_out=False if day >= self.today else None)


def live_the_past(story: Story, config: Config, store: Store, until: float, on_day: Callable[[], object]) -> None:
    zone = config.zone
    events = [each for each in live(story.first_day, story.today, zone, habits=story.habits) if each.time <= until]
    replay = Replay(config, store, events[0].time)
    for day, group in groupby(events, lambda event: local_date(event.time, zone)):
        lived = list(group)
        if day == story.outage:
            start, end = instant_at(day, 11 * HOUR, zone), instant_at(day, 17 * HOUR, zone)
            replay.play(event for event in lived if event.time < start)
            replay.run_until(start)
            replay.monitor.lose_sight(start)
            replay.commit()  # An alert that falls in the outage reads it from the store, and says so.
            replay.run_until(end)
            replay.monitor.regain_sight(end)
            lived = [event for event in lived if event.time >= end]
        replay.play(lived)
        if day == story.holiday[0] - timedelta(days=1):
            replay.obey(Away(until=story.holiday[1] + timedelta(days=1)), replay.now)
        on_day()
    replay.run_until(until)
