"""The decomposition, against TensorLy's on the tensor written out in full."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tensorly.decomposition import partial_tucker
from tensorly.tenalg import multi_mode_dot

from facesub import storage
from facesub.bilinear.model import Bim
from facesub.bilinear.tensor import decompose
from facesub.heads import Surface, builtin_heads, shade


def measurements(seed, people=7, lights=9, points=20):
    random = np.random.default_rng(seed)
    shapes = 1 + random.normal(size=(people, 3 * points)) * 0.6 ** np.arange(people)[:, None]
    illumination = random.normal(size=(people, lights, points)) * 0.6 ** np.arange(lights)[:, None]
    return shapes, illumination.astype(np.float32)


def rebuilt(parts):
    illumination = np.einsum("im,jb,mbp->ijp", parts.people, parts.lights, parts.light_core)
    return parts.people @ parts.shape_core, illumination


@pytest.mark.parametrize("seed", range(3))
def test_truncation_agrees_with_tensorly(seed):
    shapes, illumination = measurements(seed)
    whole = np.concatenate([shapes[:, None].repeat(9, axis=1), illumination], axis=2)
    (core, factors), _ = partial_tucker(whole, rank=[4, 5], modes=[0, 1], tol=1e-12)
    theirs = multi_mode_dot(core, factors, modes=[0, 1])

    parts = decompose(shapes, illumination, 4, 5)
    for ours, factor in zip((parts.people, parts.lights), factors, strict=True):
        np.testing.assert_allclose(ours @ ours.T, factor @ factor.T, atol=2e-3)
    our_shapes, our_illumination = rebuilt(parts)
    np.testing.assert_allclose(our_shapes, theirs[..., :60].mean(axis=1), atol=2e-3)
    np.testing.assert_allclose(our_illumination, theirs[..., 60:], atol=5e-3)


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(2, 8))
def test_nothing_is_lost_without_truncation(seed, people, lights):
    data = measurements(seed, people, lights)
    for found, given_ in zip(rebuilt(decompose(*data, people, lights)), data, strict=True):
        np.testing.assert_allclose(found, given_, atol=1e-4)


def test_a_measured_shape_maps_to_its_own_coefficients(bim_file):
    bim = storage.load(bim_file, Bim)
    found = bim.coefficients(bim.shape(bim.people), slack=1e-3)
    np.testing.assert_allclose(found, bim.people, atol=1e-3)


def test_a_built_model_gives_back_its_peoples_shapes_and_shading(bim_file):
    bim = storage.load(bim_file, Bim)
    head = builtin_heads().person(11)
    np.testing.assert_allclose(bim.shape(bim.people[0]), head.shape, atol=0.1)
    shading = shade(Surface(head.shape), np.ones(len(head.shape)), bim.directions)[:, bim.seen]
    modelled = (bim.lights @ bim.bases(bim.people[0]))[:, bim.seen]
    assert np.corrcoef(shading.ravel(), modelled.ravel())[0, 1] > 0.95
