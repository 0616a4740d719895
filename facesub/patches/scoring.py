"""Scores that mean the same for every probe and gallery, and the threshold for strangers.

A score says by how many standard deviations a person's excess similarity stands out from the
other people's. The constants were fitted to strangers among the development people.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from facesub.records import Array

DEFAULT_FALSE_ALARM_RATE = 0.01

# Each pair is for a probe whose light is unlike, and just like, an enrolled photograph's.
LONE_LEVEL = (0.03, 0.085)
"""A stranger's usual excess in a gallery of one, whose cohort is all rendered."""
COARSE_SPREAD, FINE_SPREAD = (0.025, 0.03), (0.015, 0.023)
"""The usual spread between strangers, in coarse images and in fine ones."""
SPREAD_PEOPLE = 4
"""That spread counts for as much as this many people in the gallery."""

SKEWNESS = 0.85
"""Look-alikes make high scores likelier than the normal distribution has them."""
FEWEST_FOR_TAIL, TAIL_DOUBT = 6, 10
"""A gallery's own evidence needs this many people, and counts by half at this many photographs."""
DOUBLE_RATE = 1e-4
"""A photograph that scores as few strangers do with another person may well show that person."""

EXHAUSTIVE_PEOPLE = 150
"""A larger gallery is searched through a shortlist."""
REFERENCE_PEOPLE = 32


def reference_people(people: int) -> Array:
    """Those against whom every probe's scores are standardised."""
    if people <= EXHAUSTIVE_PEOPLE:
        return np.arange(people)
    return np.arange(REFERENCE_PEOPLE) * people // REFERENCE_PEOPLE


def level_and_spread(excess: Array, familiarity: Array, fine: bool) -> tuple[Array, Array]:
    """(n, 1) each: the mean and deviation of a stranger's excess, from the (n, people) of probes.

    The best of the reference people is left out, since it may be the probe's own. Priors stand in
    for those that a small gallery lacks. They rise with the (n,) `familiarity` of a probe's light,
    from 0 to 1, for any two faces photographed alike look alike.
    """
    others = np.sort(excess[:, reference_people(excess.shape[1])], axis=1)[:, :-1]
    count = others.shape[1]
    lone, usual = (
        np.interp(familiarity[:, None], (0, 1), ends)
        for ends in (LONE_LEVEL, FINE_SPREAD if fine else COARSE_SPREAD)
    )
    level = (others.sum(axis=1, keepdims=True) + lone / math.sqrt(count + 1)) / (count + 1)
    squares = np.square(others - level).sum(axis=1, keepdims=True)
    variance = (squares + SPREAD_PEOPLE * usual**2) / (count + SPREAD_PEOPLE)
    # What is no face resembles nobody, and must not stand out by resembling someone least badly.
    return level.clip(0), np.sqrt(variance * (1 + 1 / (count + 1)))


@dataclass(frozen=True)
class Tail:
    """The best scores of the cohort's photographs, each taken for a stranger to the gallery."""

    count: int
    mean: float
    deviation: float

    @classmethod
    def of(cls, best: Array) -> "Tail":
        return cls(len(best), float(best.mean()), float(best.std()))

    def quantile(self, rate: float) -> float:
        """The score passed at this rate, if the best of many has Gumbel's distribution."""
        scale = self.deviation * math.sqrt(6) / math.pi
        return self.mean + scale * (_gumbel(rate) - np.euler_gamma)


def doubles(best: Array, people: int) -> Array:
    """Which photographs score too highly with another person to be strangers to them.

    One face under two names would otherwise raise the threshold for everyone. The limit comes from
    the lower scores alone, which such photographs cannot move.
    """
    rates = 0.9, 0.5
    low, middle = np.quantile(best, np.subtract(1, rates))
    scale = (middle - low) / (_gumbel(rates[1]) - _gumbel(rates[0]))
    fitted = middle + scale * (_gumbel(DOUBLE_RATE) - _gumbel(rates[1]))
    return best > max(fitted, threshold(people, None, DOUBLE_RATE))


def threshold(people: int, tail: Tail | None, rate: float = DEFAULT_FALSE_ALARM_RATE) -> float:
    """The score that a stranger's best match among so many people reaches at this rate.

    It is the usual one for the gallery's size, raised if its own people show more look-alikes.
    """
    normal = -NormalDist().inv_cdf(-math.expm1(math.log1p(-rate) / people))
    usual = normal + SKEWNESS * (normal**2 - 1) / 6  # The Cornish-Fisher expansion.
    if tail is None:
        return usual
    trust = tail.count / (tail.count + TAIL_DOUBT)
    return usual + trust * max(0, tail.quantile(rate) - usual)


def _gumbel(rate: float) -> float:
    """The value that a standard Gumbel variable passes at this rate."""
    return -math.log(-math.log1p(-rate))
