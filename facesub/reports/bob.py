"""Scores in the CSV format of bob.bio, whose tools then plot and measure them."""

from collections.abc import Iterable, Iterator
from typing import Any

from facesub.recognition.scores import Scores
from facesub.reports.tables import Table

COLUMNS = (
    "probe_template_id",
    "probe_key",
    "probe_subject_id",
    "bio_ref_template_id",
    "bio_ref_subject_id",
    "score",
)


def score_table(batches: Iterable[Scores]) -> Table:
    """A row for each pair that was kept. A probe's row number tells it from others of its file."""
    return Table(COLUMNS, _pairs(batches))


def _pairs(batches: Iterable[Scores]) -> Iterator[list[Any]]:
    row = 0
    for scores in batches:
        labels = scores.labels
        for index, (source, subject) in enumerate(zip(labels.source, labels.subject, strict=True)):
            row += 1
            # Bob would take a probe with no label for an impostor.
            if not subject:
                continue
            people = scores.people[scores.candidates[index]]
            for person, score in zip(people, scores.scores[index], strict=True):
                # NaN is bob's mark of a failure to acquire.
                yield [
                    row,
                    source,
                    subject,
                    person,
                    person,
                    "nan" if labels.problem[index] else score,
                ]
