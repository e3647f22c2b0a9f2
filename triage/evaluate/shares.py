"""Proportions with their confidence intervals, and the other figures that reports show."""

from collections.abc import Iterable
from math import sqrt
from typing import Self

from pydantic import computed_field

from triage.assessment import Frozen

_Z = 1.959964  # standard deviations either side that make a 95% interval
_LEAST_TELLING = 20  # with fewer trials, no percentage is shown


class Share(Frozen):
    hits: int
    total: int

    @classmethod
    def of(cls, trials: Iterable[bool]) -> Self:
        results = list(trials)
        return cls(hits=sum(results), total=len(results))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def interval(self) -> tuple[float, float]:
        """The Wilson interval, which stays honest for few trials and near 0 and 1."""
        if not self.total:
            return 0.0, 1.0
        centre = self.hits + _Z**2 / 2
        spread = _Z * sqrt(self.hits * (self.total - self.hits) / self.total + _Z**2 / 4)
        low, high = ((centre + sign * spread) / (self.total + _Z**2) for sign in (-1, 1))
        return round(max(0.0, low), 4), round(high, 4)

    @property
    def interval_text(self) -> str:
        return "{:.0%} to {:.0%}".format(*self.interval) if self.total else ""

    @property
    def count_text(self) -> str:
        return f"{self.hits:,} of {self.total:,}"

    @property
    def is_telling(self) -> bool:
        """Whether there are enough trials for a percentage to mean something."""
        return self.total >= _LEAST_TELLING

    @property
    def text(self) -> str:
        return f"{self.count_text} ({self.value:.0%})" if self.is_telling else self.count_text


class Mean(Frozen):
    """An average, which is shown where a share would be."""

    value: float | None
    total: int

    @classmethod
    def of(cls, values: Iterable[float]) -> Self:
        listed = list(values)
        return cls(value=sum(listed) / len(listed) if listed else None, total=len(listed))

    @property
    def interval_text(self) -> str:
        return ""

    @property
    def count_text(self) -> str:
        return f"mean of {self.total:,}"


class Point(Frozen):
    """What acting only on guesses of at least this confidence would give."""

    confidence: float
    coverage: float
    precision: Share
