"""Principal modes, and the built-in model."""

import numpy as np
import pytest

from facesub import heads
from facesub.heads.alignment import IN_FRAME, aligned
from facesub.heads.model import principal_modes


@pytest.fixture(scope="module")
def people():
    return [heads.builtin_heads().person(number) for number in range(100)]


def test_principal_modes_keep_the_covariance_and_drop_repeats():
    random = np.random.default_rng(0)
    variations = random.standard_normal((6, 4)) @ random.standard_normal((4, 120))
    modes = principal_modes(np.zeros((40, 3)), variations.reshape(6, 40, 3)).modes.reshape(-1, 120)
    np.testing.assert_allclose(modes.T @ modes, variations.T @ variations, atol=1e-3)
    singular = np.linalg.svd(variations, compute_uv=False)[:4]
    np.testing.assert_allclose(modes @ modes.T, np.diag(singular**2), atol=1e-2)


def test_the_built_in_model_is_the_one_that_stored_truth_refers_to():
    """If this fails on purpose, change the number in `truth.BUILT_IN` and redraw sample_data."""
    head = heads.builtin_heads().person(1)
    tip = heads.LANDMARKS["nose_tip"]
    np.testing.assert_allclose(head.shape[tip], (0.245, -1.059, 36.144), atol=0.01)
    np.testing.assert_allclose(head.texture[tip], (0.45, 0.2306, 0.1786), atol=0.001)


def test_people_have_human_proportions_and_differ(people):
    def distances(first, second):
        ends = np.array(
            [head.shape[[heads.LANDMARKS[first], heads.LANDMARKS[second]]] for head in people]
        )
        return np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)

    for ends, typical in [
        (("left_eye", "right_eye"), 63),
        (("left_mouth_corner", "right_mouth_corner"), 50),
        (("left_nose_wing", "right_nose_wing"), 35),
        (("upper_lip", "lower_lip"), 19),
    ]:
        assert distances(*ends).mean() == pytest.approx(typical, abs=2)
        assert 1.5 < distances(*ends).std() < 4.5


def test_people_differ_in_tone_and_are_not_quite_symmetric(people):
    tones = [np.median(head.albedo) for head in people]
    assert max(tones) > 3 * min(tones)
    for head in people:
        asymmetry = np.abs(head.shape[heads.MIRROR] * (-1, 1, 1) - head.shape)[IN_FRAME].mean()
        assert 0.05 < asymmetry < 1.5


def test_no_face_folds_over(people):
    outward = heads.normals(heads.builtin_heads().shape.mean)[IN_FRAME]
    for head in people:
        assert ((heads.normals(head.shape)[IN_FRAME] * outward).sum(axis=1) > 0).mean() > 0.998


def test_shapes_hold_no_pose(people):
    shape = people[0].shape
    assert np.abs(aligned(shape, heads.builtin_heads().shape.mean) - shape).mean() < 0.2
