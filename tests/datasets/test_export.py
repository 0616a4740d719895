import csv
import json

import made_scores
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_faces import faces_of, saved

from facesub.datasets.exporting import file_name

AWKWARD = ["[red]", "../x", "a/b", "<b>", "=1+1", "..", "NUL", "-rf", "007", "7", "é" * 300, "a\nb"]


@given(st.lists(st.text(min_size=1) | st.sampled_from(AWKWARD), min_size=2, unique=True))
def test_file_names_are_plain_and_distinct(labels):
    names = [file_name(label) for label in labels]
    assert len(set(names)) == len(labels)
    for name in names:
        assert name.isprintable() and not set(name) & set('/\\:*?"<>|') and name[0] not in ".-="
        assert len(name.encode()) < 220 and name != "NUL"


def test_exported_images_crop_back_to_the_dataset(run, crop, tmp_path):
    faces = faces_of([*AWKWARD, "gone"], problem=[""] * len(AWKWARD) + ["no face found"])
    folder = tmp_path / "deep" / "out"
    folder.mkdir(parents=True)
    run("export", saved(tmp_path / "faces.h5", faces), "--bits", 16, "-o", folder)
    assert len(list(tmp_path.rglob("*.png"))) == len(list(folder.glob("*/*.png"))) == len(AWKWARD)
    assert ",'=1+1," in (folder / "manifest.csv").read_text("utf-8")
    again, _ = crop(folder / "manifest.csv", "--align", "none", "--strict")
    assert list(again.labels.subject) == AWKWARD
    np.testing.assert_allclose(again.images, faces.images[:-1], atol=1e-5)


def test_a_folder_with_files_is_never_replaced(run, tmp_path):
    path = saved(tmp_path / "faces.h5", faces_of("a"))
    assert "name a new or empty folder" in run("export", path, "-o", tmp_path, status=1).stderr
    assert list(tmp_path.iterdir()) == [path]


def test_only_the_named_peoples_images_are_exported(run, tmp_path):
    path, folder = saved(tmp_path / "faces.h5", faces_of("abca")), tmp_path / "out"
    assert "no subject 'd'" in run("export", path, "--subject=d", "-o", folder, status=1).stderr
    run("export", path, "--subject=a", "-o", folder)
    assert [image.parent.name for image in tmp_path.rglob("*.png")] == ["a", "a"]


def test_scores_in_bobs_format(run, tmp_path):
    matrix = [[0.25, 0.75], [0, 0], [1, 0]]
    scores = made_scores.scores_of(matrix, "ab", ["b", "a", ""], problem=["", "no face", ""])
    result = run("export", saved(tmp_path / "scores.h5", scores))
    assert result.stdout.splitlines() == [
        "probe_template_id,probe_key,probe_subject_id,bio_ref_template_id,bio_ref_subject_id,score",
        "1,0.png,b,b,b,0.75",
        "1,0.png,b,a,a,0.25",
        "2,1.png,a,a,a,nan",
        "2,1.png,a,b,b,nan",
    ]
    assert "left out 1 probes" in result.stderr
    run("export", tmp_path / "scores.h5", "-o", tmp_path / "scores.csv")
    assert (tmp_path / "scores.csv").read_text() == result.stdout


def test_exported_scores_give_the_errors_that_evaluate_counts(run, tmp_path):
    path = saved(tmp_path / "scores.h5", made_scores.random_scores(0, probes=60))
    rows = csv.DictReader(run("export", path).stdout.splitlines())
    best = {row["probe_key"]: row for row in sorted(rows, key=lambda row: float(row["score"]))}
    errors = sum(row["probe_subject_id"] != row["bio_ref_subject_id"] for row in best.values())
    assert 0 < errors == json.loads(run("evaluate", path, "--format", "json").stdout)["errors"]


@pytest.mark.parametrize("label", ["[red]", "\x1b[31mred"])
def test_info_counts_labels_and_shows_them_as_text(run, tmp_path, label):
    faces = faces_of([label, "b", "b"], problem=["", "", "no face found"])
    path = saved(tmp_path / "faces.h5", faces)
    summary = json.loads(run("info", path, "--format", "json").stdout)
    assert (summary["kind"], summary["images"]) == ("dataset", 3)
    assert (summary["people"], summary["problems"]) == ({label: 1, "b": 2}, {"no face found": 1})
    assert summary["arrays"]["images"] == [3, 10, 8]
    assert repr(label)[1:-1] in run("info", path).stdout
