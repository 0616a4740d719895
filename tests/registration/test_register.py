import numpy as np
import pytest
from lit_faces import SIDE, basis_of, portraits, warped_under_new_lights

from benchmarks import known_warps as known
from facesub.registration import warps as warping
from facesub.registration.gauss_newton import REACH, ZOOM_AND_SHIFT, Template, register


def errors(found, truth):
    return known.misalignment(found.warps, truth, SIDE)


def test_warps_are_recovered_at_any_exposure():
    images, truth = warped_under_new_lights(1)
    template = Template.of(basis_of(1), 2)
    found, dim = register(images, template, 0.05), register(images / 256, template, 0.05)
    assert errors(found, truth).mean() < 0.2
    np.testing.assert_allclose(dim.warps, found.warps, atol=1e-6)
    np.testing.assert_allclose(256 * dim.lights, found.lights, atol=1e-3)


def test_aligned_images_are_the_unwarped_ones():
    chosen = portraits(1)[1::2]
    images = known.crops(chosen, SIDE, known.random_warps(15, 0.1, np.random.default_rng(0)))
    aligned = register(images, Template.of(basis_of(1), 2), 0.05).aligned
    straight = known.crops(chosen, SIDE)
    assert np.square(aligned - straight).sum() < 0.2 * np.square(images - straight).sum()


def test_coarse_levels_reach_farther():
    images, truth = warped_under_new_lights(1, reach=0.15, side=64)
    flat, deep = (register(images, Template.of(basis_of(1, 64), n), 0.05) for n in (1, 3))
    assert np.median(errors(deep, truth)) < 0.15
    assert errors(deep, truth).mean() < errors(flat, truth).mean() / 2


def test_a_stiff_prior_holds_the_warp_still():
    images, _ = warped_under_new_lights(1)
    found = register(images, Template.of(basis_of(1), 2), 1e4)
    assert errors(found, warping.identity(len(images))).max() < 0.01


def test_pixels_of_no_weight_do_not_pull():
    images, truth = warped_under_new_lights(1, reach=0.04)
    images[:, 25:] = 4 * (np.arange(SIDE) // 4 % 2)
    weights = np.ones((SIDE, SIDE), np.float32)
    weights[20:] = 0
    plain, masked = (
        register(images, Template.of(basis_of(1), 2, w), 0.05) for w in (None, weights)
    )
    assert errors(masked, truth).mean() < 0.3 < errors(plain, truth).mean()


def test_only_the_allowed_motion_happens():
    images, _ = warped_under_new_lights(1)
    found = register(images, Template.of(basis_of(1), 2, motion=ZOOM_AND_SHIFT), 0.05)
    g = warping.to_parameters(found.warps)
    assert g[:, 0] == pytest.approx(g[:, 4])
    assert g[:, 2].any() and not g[:, [1, 3, 6, 7]].any()


def test_a_face_is_found_inside_a_larger_image_with_a_margin():
    images = portraits(1)[1::2]
    found = register(images, Template.of(basis_of(1), 2), 0.05, zoom=0.75)
    assert errors(found, np.diag([known.CROPPED, known.CROPPED, 1])[None]).mean() < 0.2


def test_images_of_no_face_stay_in_reach_without_a_prior():
    images = np.random.default_rng(0).random((20, SIDE, SIDE), np.float32) ** 8
    images[0], images[1], images[2] = 0, 1, np.eye(SIDE)
    found = register(images, Template.of(basis_of(1), 3), 0, max_steps=30)
    assert (warping.squared_displacement(warping.to_parameters(found.warps)) < REACH**2).all()
    assert np.isfinite(found.aligned).all()
