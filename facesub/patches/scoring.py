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

LONE_LEVEL = 0.05
"""A stranger's usual excess in a gallery of one, whose cohort is all rendered."""
COARSE_SPREAD, FINE_SPREAD = 0.027, 0.017
"""The usual spread between strangers, without a fine level and with one."""
SPREAD_PEOPLE = 6
"""That spread counts for as much as this many people in the gallery."""
SKEWNESS = 0.85
"""Look-alikes make high scores likelier than the normal distribution has them."""
FEWEST_FOR_TAIL, TAIL_DOUBT = 8, 10
"""A gallery's own evidence needs this many people, and counts by half at this many photographs."""

EXHAUSTIVE_PEOPLE = 150
"""A larger gallery is searched through a shortlist."""
REFERENCE_PEOPLE = 32


def standardised(excess: Array, reference: Array, fine: bool) -> Array:
    """(n, people) scores, given the same probes' (n, others) excess against reference people.

    The best of the reference is left out, since it may be the probe's own person. Priors stand in
    for the people that a small gallery lacks.
    """
    others = np.sort(reference, axis=1)[:, :-1]
    count = others.shape[1]
    level = (others.sum(axis=1, keepdims=True) + LONE_LEVEL / (count + 1) ** 0.5) / (count + 1)
    squares = np.square(others - level).sum(axis=1, keepdims=True)
    usual = FINE_SPREAD if fine else COARSE_SPREAD
    variance = (squares + SPREAD_PEOPLE * usual**2) / (count + SPREAD_PEOPLE)
    # What is no face resembles nobody, and must not stand out by resembling someone least badly.
    return (excess - level.clip(0)) / np.sqrt(variance * (1 + 1 / (count + 1)))


def reference_people(people: int) -> Array:
    """Those against whom every probe's scores are standardised."""
    if people <= EXHAUSTIVE_PEOPLE:
        return np.arange(people)
    return np.arange(REFERENCE_PEOPLE) * people // REFERENCE_PEOPLE


@dataclass(frozen=True)
class Tail:
    """The best scores of the cohort's photographs, each taken for a stranger to the gallery."""

    count: int
    mean: float
    deviation: float

    @classmethod
    def of(cls, excess: Array, own: Array, fine: bool) -> "Tail | None":
        """From (cohort, people) excess, in which `own` marks people against themselves."""
        if excess.shape[1] < FEWEST_FOR_TAIL:
            return None
        excess = np.where(own, np.median(excess, axis=1, keepdims=True), excess)
        best = standardised(excess, excess[:, reference_people(excess.shape[1])], fine).max(1)
        return cls(len(best), float(best.mean()), float(best.std()))

    def quantile(self, rate: float) -> float:
        """The score passed at this rate, if the best of many has Gumbel's distribution."""
        scale = self.deviation * math.sqrt(6) / math.pi
        return self.mean - scale * (np.euler_gamma + math.log(-math.log1p(-rate)))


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
