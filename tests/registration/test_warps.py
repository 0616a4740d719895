import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.known_warps import random_warps
from facesub.registration import warps as warping
from facesub.registration.pyramid import level_shapes, shrink, usual_levels

shapes = st.tuples(st.integers(8, 24), st.integers(8, 24))
generators = st.integers(0, 1000).map(np.random.default_rng)


def ramps(shape):
    """(2, h, w): each pixel's own x and y."""
    return warping.pixel_centres(shape).T.reshape(2, *shape)


@given(generators)
def test_parameters_ignore_a_warps_scale(random):
    parameters = random.normal(0, 0.1, (3, 8))
    assert warping.to_parameters(-3 * warping.from_parameters(parameters)) == pytest.approx(
        parameters
    )


@given(shapes)
def test_jacobian_matches_finite_differences(shape):
    points, step = warping.pixel_centres(shape), 1e-5 * np.eye(8)
    ahead, behind = (warping.move(points, warping.from_parameters(g)) for g in (step, -step))
    expected = ((ahead - behind) / 2e-5).transpose(2, 0, 1)
    np.testing.assert_allclose(warping.jacobian(shape), expected, atol=1e-6)


@given(generators)
def test_prior_is_the_mean_squared_displacement(random):
    parameters, points = random.normal(0, 0.005, (4, 8)), warping.pixel_centres((50, 70))
    moves = warping.move(points, warping.from_parameters(parameters)) - points
    expected = np.square(moves).sum(axis=2).mean(axis=1)
    assert warping.squared_displacement(parameters) == pytest.approx(expected, rel=0.05)


@given(shapes, shapes)
def test_every_size_spans_the_same_frame(source, target):
    (matrix,) = warping.in_pixels(warping.identity(1), source, target)
    assert matrix @ (-0.5, -0.5, 1) == pytest.approx((-0.5, -0.5, 1))
    far_corners = [(width - 0.5, height - 0.5, 1) for height, width in (source, target)]
    assert matrix @ far_corners[0] == pytest.approx(far_corners[1])


@given(shapes, generators)
def test_push_forward_matches_scipy(shape, random):
    basis, warps = random.random((5, *shape), np.float32), random_warps(1, 0.2, random)
    to_pixels = warping.frame_to_pixels(shape) @ np.linalg.inv(warps)
    x, y = warping.move(warping.pixel_centres(shape), to_pixels)[0].T
    expected = [scipy.ndimage.map_coordinates(b, (y, x), order=1, mode="nearest") for b in basis]
    # OpenCV interpolates in steps of 1/32 pixel.
    np.testing.assert_allclose(warping.push_forward(basis, warps, shape)[0], expected, atol=1 / 32)


def test_pull_back_keeps_the_backdrop_off_the_image():
    shape = (16, 20)
    four_pixels_right = warping.from_parameters(np.array([[0, 0, 0.4, 0, 0, 0, 0, 0]]))
    image, backdrop = ramps(shape)[:1].copy(), np.full((1, *shape), 7, np.float32)
    warping.pull_back(image, four_pixels_right, backdrop)
    np.testing.assert_allclose(backdrop[0, :, :16], image[0, :, 4:], atol=1e-6)
    assert (backdrop[0, :, 16:] == 7).all()


@given(shapes)
def test_gradients_are_per_unit_of_the_frame(shape):
    x, y = ramps(shape)
    across, down = warping.gradients((2 * x - 3 * y)[None])
    assert across == pytest.approx(2, abs=1e-4)
    assert down == pytest.approx(-3, abs=1e-4)


def test_pyramid_stops_before_its_levels_get_tiny():
    assert level_shapes((40, 36), 8) == [(10, 9), (20, 18), (40, 36)]
    assert level_shapes((8, 8), 3) == [(8, 8)]
    assert [usual_levels((side, 500)) for side in (8, 23, 32, 40, 84, 168)] == [1, 1, 2, 2, 3, 4]


def test_shrinking_moves_nothing():
    small = shrink(ramps((45, 38)), (22, 19))
    np.testing.assert_allclose(small[:, 2:-2, 2:-2], ramps((22, 19))[:, 2:-2, 2:-2], atol=1e-3)
