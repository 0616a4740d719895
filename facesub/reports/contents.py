"""What `show` draws of each kind of file, and what goes into a report."""

from pathlib import Path

from facesub import storage
from facesub.bilinear.model import Bim
from facesub.errors import DataError, blaming
from facesub.faces import Dataset
from facesub.heads.model import HeadModel
from facesub.recognition.evaluation import evaluate
from facesub.recognition.gallery import Gallery
from facesub.recognition.scores import Scores
from facesub.reports import comparison, details, galleries, hamm_lee, lee, plots, views
from facesub.reports.page import Item, Picture, Section
from facesub.reports.results import read_run
from facesub.reports.study import Scored, Study

PEOPLE_IN_REPORT = 3


def pictures_of(path: Path, people: int, probes: Path | None = None) -> list[Picture]:
    """Only a gallery has use for `probes`."""
    match storage.kind_of(path) if probes is None else Gallery.KIND:
        case Dataset.KIND:
            return [views.contact_sheet(path, people)]
        case HeadModel.KIND:
            return [views.head_modes(storage.load(path, HeadModel))]
        case Bim.KIND:
            return [views.bim_modes(storage.load(path, Bim))]
        case Gallery.KIND:
            gallery = storage.load(path, Gallery)
            pictures = list(galleries.gallery_pictures(gallery, people))
            with blaming(path):
                return pictures + ([galleries.probe_picture(gallery, probes)] if probes else [])
        case Scores.KIND:
            run = read_run(path)
            curves = details.curves(
                {run.method: evaluate([run])}, {run.method: [Scored(path, run)]}
            )
            return [Picture("Scores", plots.best_scores(run.outcomes)), *curves]
        case kind:
            raise DataError(f"{path}: this version of facesub cannot draw a {kind} file")


def summary(study: Study) -> list[Section]:
    """Our results beside the goals and the papers."""
    return [comparison.section(study), hamm_lee.section(study), lee.section(study)]


def report(study: Study) -> list[Section]:
    protocols = [details.section(study, protocol) for protocol in study.scored]
    models = [Section("Models", items)] if (items := _models(study)) else []
    if study.experiments or any(study.scored):
        return [*summary(study), *models, *protocols]
    return [*protocols, *models, *summary(study)]


def _models(study: Study) -> list[Item]:
    """Every model file. A gallery is also shown at work, if its scores and probes were given."""
    probes = {
        gallery: dataset
        for methods in study.scored.values()
        for files in methods.values()
        for one in files
        for gallery in study.inputs_of(one.path, Gallery.KIND)
        for dataset in study.inputs_of(one.path, Dataset.KIND)
    }
    items: list[Item] = []
    for path, kind in study.others.items():
        if kind != Dataset.KIND or not study.scored:
            items.append("/".join(path.parts[-3:]))
            items += pictures_of(path, PEOPLE_IN_REPORT, probes.get(path))
    return items
