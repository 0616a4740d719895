"""Measuring a light stage from its photographs alone, and refusing those that cannot be."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from facesub import heads
from facesub.bilinear.correspondence import correspond, pixel_grid, resample
from facesub.bilinear.filling import push_pull
from facesub.bilinear.stage import register_stage
from facesub.bilinear.stereo import integrate, photometric_stereo
from facesub.heads.alignment import aligned
from facesub.records import take, texts


def test_stereo_copes_with_shadows_highlights_saturation_and_motion():
    head, size = heads.builtin_heads().person(3), (84, 96)
    random, lights = np.random.default_rng(0), heads.YALE.directions[::2]
    images = heads.render(
        heads.Surface(head.shape), head.albedo, heads.FRONTAL, lights, size, heads.PHONG
    )
    shifts = random.uniform(-1, 1, (len(lights), 2))
    shifts -= np.median(shifts, axis=0)
    moved = np.array(
        [resample(i, pixel_grid(96, 84) - s) for i, s in zip(images, shifts, strict=True)]
    )
    moved = (moved / np.percentile(moved, 97)).clip(0, 1)

    relief = photometric_stereo(moved, lights)
    raster, inner = heads.rasterise_head(head.shape, heads.FRONTAL, size), np.s_[8:-8, 8:-8]
    true_normals = np.moveaxis(raster.draw(heads.normals(head.shape).T), 0, -1)
    cosines = np.vecdot(relief.normals, true_normals) / np.linalg.norm(true_normals, axis=-1).clip(
        1e-9
    )
    assert np.median(cosines[inner]) > np.cos(np.radians(5))
    albedos = relief.albedo[inner].ravel(), raster.draw(head.albedo)[inner].ravel()
    assert np.corrcoef(*albedos)[0, 1] > 0.85
    assert np.median(np.abs(relief.shifts - shifts)) < 0.2


def test_integration_recovers_a_hill():
    x, y = np.moveaxis(pixel_grid(40, 50) - (22, 18), -1, 0)
    depth = 8 * np.exp(-(x**2 + y**2) / 120)
    down, across = np.gradient(depth)
    normals = np.dstack([-across, down, np.ones_like(depth)])
    found = integrate(normals / np.linalg.norm(normals, axis=2, keepdims=True))
    np.testing.assert_allclose(found, depth - depth.mean(), atol=0.15)


def test_correspondence_recovers_a_smooth_warp():
    noise = np.random.default_rng(0).normal(size=(96, 84, 3)).astype(np.float32)
    moving, grid = 3 * cv2.GaussianBlur(noise, (0, 0), 3), pixel_grid(96, 84)
    truth = grid + 2 * np.sin(grid[..., ::-1] / 20)
    errors = correspond(moving, resample(moving, truth)) - truth
    assert np.abs(errors[8:-8, 8:-8]).mean() < 0.3


def test_push_pull_keeps_what_is_known_and_fills_within_its_range():
    random = np.random.default_rng(0)
    images, known = random.uniform(2, 3, (2, 21, 30)), random.random((21, 30)) < 0.2
    known[5:18, 8:25] = False
    filled = push_pull(np.where(known, images, -99), known)
    np.testing.assert_allclose(filled[:, known], images[:, known], rtol=1e-5)
    assert 2 <= filled.min() < filled.max() <= 3


def test_photographs_with_gaps_give_shapes_nearer_than_the_mean(capture):
    stage = register_stage(replace(take(capture, np.arange(len(capture)) % 9 > 0), truth=None))
    assert stage.illumination.shape == (5, 64, heads.POINTS)
    model, ours, means = heads.builtin_heads(), [], []
    for number, shape in enumerate(stage.shapes, 11):
        truth = model.person(number).shape
        ours.append((aligned(shape, truth) - truth)[stage.seen].std())
        means.append((model.shape.mean - truth)[stage.seen].std())
    assert np.mean(ours) < np.mean(means)


def relabelled(faces, **labels):
    return replace(faces, truth=None, labels=replace(faces.labels, **labels))


def directions(faces):
    return faces.labels.direction


FAULTS = {
    "too few lights": lambda faces: take(faces, np.arange(len(faces)) % 64 < 4),
    "lie in one plane": lambda faces: take(faces, directions(faces)[:, 1] == 0),
    "at least 2 people": lambda faces: take(faces, slice(64)),
    "light direction of 320 images is unknown": lambda faces: relabelled(
        faces, direction=0 * directions(faces)
    ),
    "do not agree with their light directions": lambda faces: relabelled(
        faces, direction=np.random.default_rng(0).permutation(directions(faces))
    ),
    "not frontal faces": lambda faces: relabelled(
        take(faces, slice(128)), direction=directions(faces)[:128] * np.float32([-1, 1, 1])
    ),
    "holds 2 poses": lambda faces: relabelled(faces, pose=texts(np.arange(len(faces)) % 2)),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_bad_stage_is_refused(run, capture, saved, tmp_path, message):
    path = saved(FAULTS[message](capture))
    result = run("build-bim", path, "-o", tmp_path / "bim.h5", status=1)
    assert message in result.stderr
    assert str(path) in result.stderr
    assert not (tmp_path / "bim.h5").exists()


@pytest.mark.parametrize(
    ("option", "message"),
    [("--modes", "5 people are too few"), ("--bases", "64 lights are too few")],
)
def test_more_than_was_measured_is_refused(run, stage_file, tmp_path, option, message):
    assert (
        message in run("build-bim", stage_file, option, 70, "-o", tmp_path / "b", status=1).stderr
    )
