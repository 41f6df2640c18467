"""Years, months and days of valid times, in any calendar."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from verif.kinds.forecast import Array

_DAYS_BEFORE = np.cumsum([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30])


@dataclass(frozen=True)
class Clock:
    """The parts of some dates, each an integer array of their shape."""

    year: Array
    month: Array
    day: Array
    second: Array
    """Of the day."""
    year_length: int = 365

    @classmethod
    def of(cls, times: Array) -> Self | None:
        """None, if the times are not dates. A missing date reads as the year 0."""
        if times.dtype.kind not in "MO":
            return None
        codes, dates = pd.factorize(times.ravel())  # A table repeats each date many times.
        if times.dtype.kind == "M":
            days, months = dates.astype("M8[D]"), dates.astype("M8[M]")
            years, month = np.divmod(months.astype(int), 12)
            second = (dates.astype("M8[s]") - days).astype(int)
            parts = np.array([years + 1970, month + 1, (days - months).astype(int) + 1, second])
        elif len(dates) and hasattr(dates[0], "calendar"):
            seconds = [(date.hour * 60 + date.minute) * 60 + date.second for date in dates]
            parts = np.array(
                [*zip(*((d.year, d.month, d.day) for d in dates), strict=True), seconds]
            )
        else:
            return None
        year, month, day, second = np.c_[parts, [0, 1, 1, 0]].take(codes.reshape(times.shape), 1)
        is_360 = times.dtype == object and dates[0].calendar == "360_day"
        return cls(year, month, day, second, 360 if is_360 else 365)

    @property
    def day_of_year(self) -> Array:
        """From 0, and the same in every year: 29 February counts as the 28th."""
        if self.year_length == 360:
            return (self.month - 1) * 30 + self.day - 1
        return _DAYS_BEFORE[self.month - 1] + self.day - 1 - ((self.month == 2) & (self.day > 28))

    @property
    def date(self) -> Array:
        """A number that rises with the date."""
        return (self.year * 12 + self.month) * 31 + self.day

    @property
    def moment(self) -> Array:
        """A number that rises with the time."""
        return self.date * 86400 + self.second

    @property
    def monthly(self) -> bool:
        """Whether the dates are a month or more apart."""
        moments = pd.unique(self.moment.ravel())
        return moments.size == pd.unique((self.year * 12 + self.month).ravel()).size

    def __getitem__(self, key: Array | slice) -> Self:
        parts = (self.year, self.month, self.day, self.second)
        year, month, day, second = (part[key] for part in parts)
        return type(self)(year, month, day, second, self.year_length)
