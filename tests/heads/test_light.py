"""Shadows, shading, harmonics and the rigs."""

from collections import Counter

import numpy as np
import pytest

from facesub import heads
from facesub.heads.alignment import IN_FRAME
from facesub.heads.rigs import yale_subset

WHITE = np.ones(heads.POINTS, np.float32)


@pytest.fixture(scope="module")
def surface():
    return heads.Surface(heads.builtin_heads().person(1).shape)


def rays_blocked(origins, direction, triangles):
    """Moeller and Trumbore's test of each ray against every (3, 3) triangle."""
    corner, first, second = triangles[:, 0], *(triangles[:, k] - triangles[:, 0] for k in (1, 2))
    frames = np.stack([first, second, np.broadcast_to(-direction, first.shape)], axis=-1)
    inverses = np.linalg.inv(frames)
    offsets = np.einsum("tij,tj->ti", inverses, corner)
    for origin in origins:
        u, v, distance = (inverses @ origin - offsets).T
        yield ((u >= 0) & (v >= 0) & (u + v <= 1) & (distance > 0)).any()


@pytest.mark.parametrize("angles", [(60, 0), (-95, 10), (0, 70), (40, -50), (120, 20)])
def test_cast_shadows_agree_with_ray_tracing(surface, angles):
    light = heads.direction(*angles)
    facing = np.flatnonzero(IN_FRAME & (surface.normals @ light > 0.1))
    shadowed = surface.unshadowed(light[None])[0] < 0.5
    random = np.random.default_rng(0)

    def share_blocked(points, height):
        chosen = random.choice(points, 100)
        origins = surface.points[chosen] + height * surface.normals[chosen]
        return np.mean(list(rays_blocked(origins, light, surface.points[heads.TRIANGLES])))

    assert share_blocked(facing[shadowed[facing]], height=0.2) > 0.97
    # Relief of about a millimetre casts no shadow.
    assert share_blocked(facing[~shadowed[facing]], height=1.2) < 0.03


def test_a_wall_s_shadow_is_as_long_as_geometry_says():
    y, x = np.mgrid[20:-20:41j, -50:50:201j].reshape(2, -1)
    wall = heads.Surface(np.column_stack([x, y, 20.0 * (np.abs(x + 5) <= 5)]), columns=201)
    lit = wall.unshadowed(heads.direction(60, 0)[None]).reshape(41, 201)[20]
    assert x[:201][lit < 0.5].max() == pytest.approx(20 * np.tan(np.radians(60)), abs=3.5)


def test_the_nose_hides_the_far_eye_in_profile(surface):
    near, far = (heads.LANDMARKS[f"{side}_eye"] for side in ("left", "right"))
    assert surface.visible(heads.FRONTAL)[IN_FRAME].mean() > 0.98
    assert surface.visible(heads.pose_of(75))[[near, far]].tolist() == [True, False]


def test_lambertian_shading_is_albedo_times_cosine_plus_ambient(surface):
    lights, albedo = heads.YALE.directions, np.linspace(0, 1, heads.POINTS)
    shaded = heads.shade(
        surface, albedo, lights, heads.Reflectance(ambient=0.1, cast_shadows=False)
    )
    expected = albedo * (np.maximum(lights @ surface.normals.T, 0) + 0.1)
    np.testing.assert_allclose(shaded, expected, atol=1e-5)


def test_a_highlight_peaks_where_the_normal_halves_light_and_view(surface):
    light, view = heads.direction(40, 0), heads.direction(-10, 0)
    (highlight,) = heads.shade(surface, 0 * WHITE, light[None], heads.PHONG, view)
    assert highlight.max() == pytest.approx(heads.PHONG.specular, rel=0.02)
    assert surface.normals[highlight.argmax()] @ heads.direction(15, 0) > 0.999


def test_scatter_moves_light_into_shadows(surface):
    light = heads.direction(60, 0)[None]
    (hard,), (soft,) = (
        heads.shade(surface, WHITE, light, heads.Reflectance(scatter=share)) for share in (0, 0.3)
    )
    assert soft[hard == 0].max() > 0.05
    assert soft.sum() == pytest.approx(hard.sum(), rel=0.01)


def test_nine_harmonics_give_a_sphere_s_irradiance():
    normals = np.random.default_rng(0).standard_normal((20000, 3))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    light = heads.direction(50, 20)
    kernel = np.repeat([np.pi, 2 * np.pi / 3, np.pi / 4], [1, 3, 5])
    predicted = heads.harmonics(light[None])[:, 0] / kernel @ heads.harmonics(normals)
    exact = np.maximum(normals @ light, 0)
    # Basri and Jacobs: the second order holds 99.2% of the clamped cosine's energy.
    assert 1 - np.sum((predicted - exact) ** 2) / np.sum(exact**2) == pytest.approx(0.992, abs=1e-3)


def test_a_light_stays_with_the_camera_when_the_head_turns(surface):
    pose, light = heads.pose_of(25, -10, 30), heads.direction(50, 20)
    matt = heads.Reflectance(cast_shadows=False)
    (image,) = heads.render(surface, WHITE, pose, light[None], (84, 96), matt)
    turned = heads.Surface(surface.points @ heads.rotation(pose).T)
    (expected,) = heads.render(turned, WHITE, heads.FRONTAL, light[None], (84, 96), matt)
    assert np.abs(image - expected).mean() < 1e-4
    assert image[:, :42].mean() > image[:, 42:].mean()


def test_the_rigs_are_the_papers():
    assert (len(heads.DOME.poses), len(heads.DOME.lights), len(heads.YALE.poses)) == (16, 146, 9)
    assert heads.DOME.poses[heads.DOME_REFERENCE_VIEW][:2].tolist() == [18, 0]
    subsets = Counter(yale_subset(light) for light in heads.YALE.directions)
    assert subsets == {"1": 7, "2": 12, "3": 12, "4": 14, "5": 19}


def test_yale_s_lights_are_named_as_its_files(data):
    files = (data / "CroppedYale" / "yaleB21").glob("*_P00A*.pgm")
    assert {path.stem.removeprefix("yaleB21_P00") for path in files} == set(heads.YALE.lights)
