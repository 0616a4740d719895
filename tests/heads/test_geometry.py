"""The template, the camera and the rasteriser."""

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from facesub import heads
from facesub.heads.alignment import IN_FRAME, Similarity, aligned
from facesub.heads.raster import rasterise

angles = st.tuples(*[st.floats(-80, 80)] * 3)


@pytest.fixture(scope="module")
def mean():
    return heads.builtin_heads().shape.mean


def test_the_template_is_one_symmetric_sheet(mean):
    mesh = trimesh.Trimesh(mean, heads.TRIANGLES, process=False)
    assert mesh.euler_number == 1
    assert mesh.is_winding_consistent
    np.testing.assert_allclose(mean[heads.MIRROR] * (-1, 1, 1), mean, atol=1e-3)
    mirrored = {frozenset(corners) for corners in heads.MIRROR[heads.TRIANGLES].tolist()}
    assert mirrored == {frozenset(corners) for corners in heads.TRIANGLES.tolist()}


def test_normals_agree_with_trimesh(mean):
    theirs = trimesh.Trimesh(mean, heads.TRIANGLES, process=False).vertex_normals
    cosines = (heads.normals(mean) * theirs).sum(axis=1)
    assert np.percentile(cosines, 2) > 0.99


@given(angles)
def test_rotation_agrees_with_scipy(turn):
    theirs = Rotation.from_euler("yxz", turn, degrees=True).as_matrix()
    np.testing.assert_allclose(heads.rotation(heads.pose_of(*turn)), theirs, atol=1e-12)


@given(angles)
def test_a_viewpoint_s_pose_is_its_azimuth_and_elevation(turn):
    view = heads.view_direction(heads.pose_of(*turn))
    np.testing.assert_allclose(view, heads.direction(*turn[:2]), atol=1e-12)


@pytest.mark.parametrize("size", [(168, 192), (84, 96), (40, 40)])
def test_eyes_and_mouth_fall_where_cropped_yale_has_them(mean, size):
    points = mean[[heads.LANDMARKS[name] for name in ("left_eye", "right_eye", "mouth")]]
    pixels = heads.project(points, heads.FRONTAL, size)[:, :2]
    in_yale = (pixels + 0.5) / size * (168, 192) - 0.5
    np.testing.assert_allclose(in_yale, [(35.5, 45), (131.5, 45), (83.5, 150)], atol=1)


def test_each_pose_parameter_moves_the_nose_as_documented():
    def moved(parameter, amount):
        pose = np.eye(6)[parameter] * amount
        point = np.array([0.0, 10, 30])
        before, after = (heads.project(point, p, (110, 126))[:2] for p in (heads.FRONTAL, pose))
        return tuple(np.sign((after - before).round()))

    assert [moved(k, 10) for k in range(5)] == [(1, 0), (0, 1), (-1, 0), (1, 0), (0, -1)]
    assert moved(5, 0.2) == (0, -1)


@given(angles, st.floats(0.01, 100))
def test_a_similarity_is_recovered(mean, turn, scale):
    moved = scale * mean.astype(float) @ heads.rotation(heads.pose_of(*turn)) + (5, -40, 9)
    np.testing.assert_allclose(aligned(moved, mean), mean, atol=1e-3)


def test_a_similarity_never_mirrors(mean):
    assert np.linalg.det(Similarity.between(mean * (-1, 1, 1), mean).linear) > 0


@given(st.tuples(*[st.floats(-40, 40)] * 3))
def test_each_pixel_shows_the_point_that_projects_to_it(mean, turn):
    pose, size = heads.pose_of(*turn), (84, 96)
    raster = heads.rasterise_head(mean, pose, size)
    x, y, _ = raster.draw(heads.project(mean, pose, size).T)
    rows, columns = np.nonzero(raster.coverage)
    assert len(rows) > 0.6 * 84 * 96
    np.testing.assert_allclose(x[rows, columns], columns, atol=1e-3)
    np.testing.assert_allclose(y[rows, columns], rows, atol=1e-3)


@pytest.mark.parametrize("size", [(8, 8), (32, 32), (301, 340)])
def test_a_frontal_crop_has_no_holes(mean, size):
    coverage = heads.rasterise_head(mean, heads.FRONTAL, size).coverage
    assert coverage.shape == size[::-1]
    assert coverage[: size[1] * 7 // 8].min() == pytest.approx(1)


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_the_nearer_triangle_hides_the_farther(order):
    points = np.array([(0, 0, 1), (0, 9, 1), (9, 0, 1), (0, 0, 2), (0, 4, 2), (4, 0, 2)])
    image = rasterise(points, np.array([(0, 1, 2), (3, 4, 5)])[order], (10, 10)).draw(points[:, 2])
    assert (image[1, 1], image[3, 3], image[8, 8]) == pytest.approx((2, 1, 0))


def test_a_head_outside_the_picture_draws_nothing(mean):
    raster = heads.rasterise_head(mean, np.array([0, 0, 0, 900, 0, 0.0]), (40, 40))
    assert not raster.draw(IN_FRAME).any()
