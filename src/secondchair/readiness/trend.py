"""Outcomes over time, in periods that suit the span of the tickets."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from secondchair.readiness.evidence import Counts


class Period(NamedTuple):
    name: str
    length: relativedelta
    longest_span: timedelta

    def start_of(self, day: datetime) -> datetime:
        """As SQL's date_trunc has it."""
        starts = {
            "week": day - timedelta(day.weekday()),
            "month": day.replace(day=1),
            "year": day.replace(month=1, day=1),
        }
        return starts.get(self.name, day)


PERIODS = (
    Period("day", relativedelta(days=1), timedelta(45)),
    Period("week", relativedelta(weeks=1), timedelta(400)),
    Period("month", relativedelta(months=1), timedelta(3000)),
    Period("year", relativedelta(years=1), timedelta.max),
)


def period_for(span: timedelta) -> Period:
    return next(period for period in PERIODS if span <= period.longest_span)


def trend(days: Mapping[datetime, Counts]) -> tuple[Period, dict[datetime, Counts]]:
    """By each period's start, in order."""
    period = period_for(max(days) - min(days) if days else timedelta())
    sums = defaultdict[datetime, Counter[str]](Counter)
    for day in sorted(days):
        sums[period.start_of(day)].update(asdict(days[day]))
    return period, {start: Counts(**counts) for start, counts in sums.items()}
