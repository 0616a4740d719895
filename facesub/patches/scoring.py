"""Scores that mean the same for every probe and gallery, and the threshold for strangers.

A score says by how many standard deviations a person's excess similarity stands out from the
other people's. The constants were fitted to strangers among the development people.
"""

from statistics import NormalDist

import numpy as np

from facesub.records import Array

DEFAULT_FALSE_ALARM_RATE = 0.01

LONE_LEVEL = 0.05
"""A stranger's usual excess in a gallery of one, whose cohort is all rendered."""
SPREAD = {1: 0.022, 2: 0.017}
"""The usual spread between strangers, by the spacing of the finest level."""
SPREAD_PEOPLE = 6
"""That spread counts for as much as this many people in the gallery."""
SKEWNESS = 0.8
"""Look-alikes make high scores likelier than the normal distribution has them."""


def standardised(excess: Array, reference: Array, spacing: int) -> Array:
    """(n, people) scores, given the same probes' (n, others) excess against reference people.

    The best of the reference is left out, since it may be the probe's own person. Priors stand in
    for the people that a small gallery lacks.
    """
    others = np.sort(reference, axis=1)[:, :-1]
    count = others.shape[1]
    level = (others.sum(axis=1, keepdims=True) + LONE_LEVEL / (count + 1) ** 0.5) / (count + 1)
    squares = np.square(others - level).sum(axis=1, keepdims=True)
    variance = (squares + SPREAD_PEOPLE * SPREAD[spacing] ** 2) / (count + SPREAD_PEOPLE)
    # What is no face resembles nobody, and must not stand out by resembling someone least badly.
    return (excess - level.clip(0)) / np.sqrt(variance * (1 + 1 / (count + 1)))


def threshold(people: int, false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE) -> float:
    """The score that a stranger's best match among so many people reaches at this rate."""
    each = -np.expm1(np.log1p(-false_alarm_rate) / people)
    normal = -NormalDist().inv_cdf(each)
    # The Cornish-Fisher correction, which holds in the upper tail.
    return normal + SKEWNESS * (max(normal, 0) ** 2 - 1) / 6
