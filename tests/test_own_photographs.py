"""From a folder of photographs to names, in three commands."""

import csv
import itertools
import json

import numpy as np
import photos
import pytest
from PIL import Image

from facesub import storage
from facesub.faces import Dataset

NAMES = {1: "Zoë", 2: "007", 3: "7", 4: "[red]<b>", 5: "=1+1"}


@pytest.fixture(scope="module")
def faces(run, tmp_path_factory):
    """Five photographs each, in a mixture of forms, with litter among them."""
    home = tmp_path_factory.mktemp("home")
    forms = itertools.cycle(photos.FORMS.items())
    for person, name in NAMES.items():
        (folder := home / "people" / name).mkdir(parents=True)
        photos.litter(folder)
        for number, (file, write) in zip(range(5), forms, strict=False):
            write(photos.sample(person, number), folder / file)
    run("crop", home / "people", "--strict", "-o", home / "faces.h5")
    return home / "faces.h5"


@pytest.fixture(scope="module")
def gallery(run, faces):
    run("learn-warped", faces, "-o", faces.with_name("gallery.h5"))
    return faces.with_name("gallery.h5")


def recognized(run, *arguments):
    result = run("recognize", *arguments, "--format", "jsonl")
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_every_form_of_a_new_photograph_gives_the_same_crop_and_name(run, gallery, tmp_path):
    (new := tmp_path / "new").mkdir()
    photos.litter(new)
    for file, write in photos.FORMS.items():
        write(photos.sample(1, 0, "new"), new / file)
    rows = recognized(run, gallery, *new.iterdir(), "--strict")
    assert [row["match"] for row in rows] == ["Zoë"] * len(photos.FORMS)

    run("crop", new, "-o", tmp_path / "new.h5")
    crops = storage.load(tmp_path / "new.h5", Dataset)
    assert np.ptp(crops.labels.box, axis=0).max() < 1.5
    assert np.abs(crops.images - np.median(crops.images, axis=0)).mean(axis=(1, 2)).max() < 0.015


def test_everyone_is_named_and_names_stay_text(run, gallery):
    new = [photos.SAMPLES / "new" / f"person{person:02}" / "001.jpg" for person in NAMES]
    assert [row["match"] for row in recognized(run, gallery, *new)] == list(NAMES.values())
    paths = "\n".join(map(str, new))
    sheet = run("recognize", gallery, "-", "--format", "csv", stdin=paths).stdout.splitlines()
    assert [row["match"] for row in csv.DictReader(sheet)][-2:] == ["[red]<b>", "'=1+1"]
    assert "[red]<b>" in run("recognize", gallery, new[3], "--top", 2).stdout


def test_info_lists_a_gallerys_people(run, faces, gallery):
    lines = run("info", faces, gallery, "--format", "json", "--jobs", 2).stdout.splitlines()
    dataset, enrolled = map(json.loads, lines)
    assert dataset["people"] == dict.fromkeys(NAMES.values(), 5)
    assert (enrolled["kind"], set(enrolled["people"])) == ("gallery", set(NAMES.values()))


def test_one_photograph_a_person_is_enough(run, tmp_path):
    firsts = [photos.SAMPLES / "enrol" / f"person0{person}" / "000.jpg" for person in (1, 2)]
    run("crop", *firsts, "-o", tmp_path / "faces.h5")
    run("fit-single", tmp_path / "faces.h5", "-o", tmp_path / "gallery.h5")
    new = [photos.SAMPLES / "new" / f"person0{person}" for person in (1, 2)]
    rows = recognized(run, tmp_path / "gallery.h5", *new)
    assert [row["match"] for row in rows] == ["person01"] * 2 + ["person02"] * 2


def test_each_face_of_a_group_is_named_and_a_wall_is_not(run, gallery, tmp_path):
    group = Image.new("RGB", (480, 300))
    group.paste(photos.sample(2, 1, "new"), (0, 0))
    group.paste(photos.sample(3, 1, "new"), (240, 0))
    group.save(tmp_path / "group.png")
    photos.noise(tmp_path / "wall.png", (120, 90))
    *people, wall = recognized(run, gallery, tmp_path, "--every-face")
    assert {row["match"]: row["left"] > 240 for row in people} == {"007": False, "7": True}
    assert (wall["match"], wall["accepted"]) == (None, False)
    result = run("recognize", gallery, tmp_path, "--strict", status=1)
    assert "wall.png: no face found" in result.stderr
