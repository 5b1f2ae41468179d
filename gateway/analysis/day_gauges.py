"""The quantities on which a day is held against usual days, each on a scale where its scatter is fairly even."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import numpy as np

from gateway.analysis.clustering import Floats, Labels
from gateway.analysis.day_features import SLOT_S, SLOTS, Mask, Sensors, Track, profile_of, sensors_of
from gateway.analysis.diary import Day, Diary
from gateway.analysis.whole_days import WholeDays, counts_by_place, places
from gateway.model.time import HOUR

SLOTS_AN_HOUR = HOUR // SLOT_S
NIGHT_WINDOW = 3 * SLOTS_AN_HOUR
NIGHT_STARTS = np.array([*range(-NIGHT_WINDOW // 2, 3 * SLOTS_AN_HOUR + 1), SLOTS - NIGHT_WINDOW])
"""The slots at which a window may begin: from 22:30 the evening before to 03:00, and at 21:00."""
RESTING_SHARE = 0.3
"""A window beyond the small hours is night if it usually has under this share of the busiest one's activity."""
SMALL_HOURS = slice(0, 5 * SLOTS_AN_HOUR)
NIGHT = slice(0, 6 * SLOTS_AN_HOUR)
SPELL = 6 * SLOTS_AN_HOUR
DAYTIME = slice(9 * SLOTS_AN_HOUR, 20 * SLOTS_AN_HOUR)
EXTRA_VISITS = 10
"""A day's worth, which about doubles them. Anything from 5 to 50 does much the same."""
MIN_DISTRIBUTION_DAYS = 5
PRIOR_TYPE_DAYS = 10
"""A type's own variances count as much as the pooled ones once it has this many days."""


@dataclass(frozen=True)
class Comparison:
    """Usual days and, last, the day in question, all as the same devices saw them."""

    diary: Diary
    whole: WholeDays
    types: Labels
    used: Mask
    eve: Day | None = None
    """Stands in for the day before the last."""

    @cached_property
    def sensors(self) -> Sensors:
        return sensors_of(self.diary, self.used)

    @cached_property
    def tracks(self) -> Floats:
        """By track, day and slot."""
        return np.array([profile_of(day, self.sensors).tracks for day in self.whole.days]).swapaxes(0, 1)

    @cached_property
    def totals(self) -> Floats:
        totals: Floats = self.tracks.sum(axis=2)
        return totals

    @cached_property
    def risings(self) -> Floats:
        return np.array([profile_of(day, self.sensors).rising_s for day in self.whole.days])

    @cached_property
    def places(self) -> dict[str, list[int]]:
        return places(self.diary, self.used)

    @cached_property
    def counts(self) -> Floats:
        return counts_by_place(self.whole, list(self.places.values()))

    @cached_property
    def nights(self) -> tuple[Labels, Floats]:
        """The first slot of each window in which the resident usually rests, and the ticks by track, day and window.

        The tracks are ACTIVE and UP, so that in their mean turning over in bed counts half.
        """
        eves = [self.diary.day(day - timedelta(days=1)) for day in self.whole.dates]
        eves[-1] = self.eve or eves[-1]
        before = np.array([profile_of(eve, self.sensors).tracks[:2] * eve.watched for eve in eves]).swapaxes(0, 1)
        windows = _windows(np.concatenate([before, self.tracks[:2]], axis=2), NIGHT_WINDOW)
        usual, columns = windows[Track.ACTIVE, :-1].mean(axis=0), SLOTS + NIGHT_STARTS
        small_hours = (SMALL_HOURS.start <= NIGHT_STARTS) & (SMALL_HOURS.stop >= NIGHT_STARTS + NIGHT_WINDOW)
        resting = small_hours | (usual[columns] <= RESTING_SHARE * usual.max())
        return NIGHT_STARTS[resting], windows[..., columns[resting]]

    def gauges(self) -> dict[str, Floats]:
        """Those that the devices allow: a row for each day, and a column for each window where there are several."""
        sensors, tracks, totals = self.sensors, self.tracks, self.totals
        found = {"night": self.nights[1].mean(axis=0), "distance": self._distances()}
        if not np.isnan(self.risings[-1]) and (known := self.risings[:-1][~np.isnan(self.risings[:-1])]).size:
            found["rising"] = np.nan_to_num(self.risings, nan=float(np.median(known))) / HOUR
        if sensors.sees_beyond_bedroom:
            found["up"] = self._share_of_expected(Track.UP)
        if sensors.bathroom.any():
            intervals = np.array([profile_of(day, sensors).bathroom_interval_s for day in self.whole.days])
            found["bathroom_visits"] = totals[Track.VISITS]
            found["bathroom_weighed"] = _weighed_by_hour(tracks[Track.VISITS])
            found["bathroom_night"] = tracks[Track.VISITS, :, NIGHT].sum(axis=1)
            found["bathroom_pace"] = -np.log(intervals)
            found["bathroom_share"] = self._share_of_expected(Track.VISITS)
        if sensors.kitchen.any():
            found["kitchen"] = root(totals[Track.KITCHEN])
            found["kitchen_share"] = self._share_of_expected(Track.KITCHEN)
        if sensors.bedroom.any():
            found["bedroom"] = (tracks[Track.BEDROOM, :, DAYTIME] > 0).sum(axis=1).astype(np.float64)
        if sensors.rooms > 1:
            found["room_changes"] = totals[Track.ROOM_CHANGES]
            found["room_changes_in_spell"] = _windows(tracks[Track.ROOM_CHANGES], SPELL)[:, :: 2 * SLOTS_AN_HOUR]
        if sensors.sees_outings:
            found["out"] = totals[Track.OUT] / SLOTS_AN_HOUR
            found["out_at_night"] = tracks[Track.OUT, :, SMALL_HOURS].sum(axis=1) / SLOTS_AN_HOUR
        return {name: values.reshape(len(values), -1) for name, values in found.items()}

    def _share_of_expected(self, track: Track) -> Floats:
        """The log of activity over what is usual for the hours spent at home, so that a day out is no quiet day."""
        present, activity = 1 - self.tracks[Track.UNACCOUNTED], self.tracks[track]
        expected = present @ (activity[:-1].sum(axis=0) / (present[:-1].sum(axis=0) + 1))
        # Keeps a few ticks more or less from counting for much, where few are expected.
        allowance = 1 + np.sqrt(self.totals[track, :-1].mean()) / 2
        share: Floats = np.log((self.totals[track] + allowance) / (expected + allowance))
        return share

    def _distances(self) -> Floats:
        """The log of each day's distance from the nearest type, a normal distribution over the roots of its counts."""
        points = root(self.counts).reshape(len(self.counts), -1)
        members = self.types[:-1] == np.unique(self.types[:-1])[:, None]
        members = members[members.sum(axis=1) >= MIN_DISTRIBUTION_DAYS]
        if not len(members):
            members = np.ones((1, len(points) - 1), dtype=np.bool_)
        weights = np.pad(members, ((0, 0), (0, 1))).astype(np.float64)[:, :, None]
        sizes = weights.sum(axis=1, keepdims=True)
        squares = (points - (weights * points).sum(axis=1, keepdims=True) / sizes) ** 2
        scatter = (weights * squares).sum(axis=1, keepdims=True)
        pooled = scatter.sum(axis=0) / sizes.sum()
        # A member is measured against its type without it, as a new day is. The root of a Poisson count has variance ¼.
        variances = (scatter - weights * squares + PRIOR_TYPE_DAYS * pooled) / (
            sizes - weights + PRIOR_TYPE_DAYS
        ) + 0.25
        distances: Floats = (squares * (sizes / (sizes - weights)) ** 2 / variances).mean(axis=2).min(axis=0)
        return np.log(distances + 0.1) / 2


def _weighed_by_hour(visits: Floats) -> Floats:
    """Each day's visits, where one at an hour that usually has few counts for more.

    The weights are those of the likelihood ratio between two Poisson processes: the usual one, and the same with
    `EXTRA_VISITS` added at all hours. Each usual day is weighed by the others, as the last is.
    """
    is_usual = (np.arange(len(visits)) < len(visits) - 1)[:, None]
    others = (visits[:-1].sum(axis=0) - visits * is_usual) / (len(visits) - 1 - is_usual)
    around = np.pad(others, ((0, 0), (SLOTS_AN_HOUR, SLOTS_AN_HOUR)), mode="wrap")
    width = 2 * SLOTS_AN_HOUR + 1
    weights = np.log1p(EXTRA_VISITS / SLOTS / (_windows(around, width) / width + 1 / SLOTS))
    weighed, plain = (visits * weights).sum(axis=1) / weights[-1].mean(), visits.sum(axis=1)
    # The same number at other hours is not more: a visit too many counts for two at most.
    bounded: Floats = np.minimum(weighed, np.median(weighed) + 2 * np.maximum(plain - np.median(plain), 0))
    return bounded


def _windows(slots: Floats, width: int) -> Floats:
    """The sum over `width` slots, from each slot that has so many ahead."""
    running = np.cumsum(slots, axis=-1)
    return running[..., width - 1 :] - (running - slots)[..., : 1 - width]


def root(counts: Floats) -> Floats:
    """Anscombe's transform, halved."""
    return np.sqrt(counts + 3 / 8)
