"""What the 3D head model knows before any photograph is seen: how light and pose change a face."""

import functools

import cv2
import numpy as np

from facesub.heads import (
    SKIN,
    Surface,
    builtin_heads,
    direction,
    pose_of,
    project,
    rasterise_head,
    render,
)
from facesub.patches.features import blur
from facesub.records import Array
from facesub.registration.warps import Shape

PEOPLE, POSES, LIGHTS = 24, 2, 4
SEED = 20050117
"""Not `render`'s default, so that rendered test people are strangers to the crowd."""
WIDEST_ZOOM = -0.15
"""The log of the loosest framing, where 0 is that of `crop`."""
TURNS = ((20, 0), (-20, 0), (0, 12), (0, -12))
"""Yaw and pitch in degrees."""


@functools.lru_cache(maxsize=2)
def rendered_crowd(shape: Shape) -> tuple[Array, Array]:
    """(n, h, w) crops under lights from all round the face, and whose each one is."""
    random = np.random.default_rng(SEED)
    images = []
    for person in range(PEOPLE):
        head = builtin_heads().person(person, SEED)
        surface, zoom = Surface(head.shape), random.uniform(WIDEST_ZOOM, 0)
        for _ in range(POSES):
            yaw, pitch = random.uniform(-5, 5, 2)
            pose = _pose(yaw, pitch, zoom)
            lights = direction(*random.uniform((-110, -40), (110, 60), (LIGHTS, 2)).T)
            images.append(render(surface, head.albedo, pose, lights, (shape[1], shape[0]), SKIN))
    crops = np.concatenate(images)
    noisy = crops + 0.003 * random.standard_normal(crops.shape, np.float32)
    return noisy.clip(0, 1), np.arange(PEOPLE).repeat(POSES * LIGHTS)


def turned(images: Array) -> Array:
    """(turns x n, h, w): (n, h, w) faces laid on the mean head, and seen from other sides."""
    return np.array(
        [
            cv2.remap(image, *sources, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
            for sources in _sources(images.shape[1:])
            for image in images
        ]
    )


@functools.lru_cache(maxsize=2)
def _sources(shape: Shape) -> list[tuple[Array, Array]]:
    """For each turn, the x and y in a frontal crop from which each pixel comes."""
    points, (height, width) = builtin_heads().shape.mean, shape
    middle = np.s_[:, height // 5 : -height // 5, width // 5 : -width // 5]
    frontal = project(points, _pose(0, 0, WIDEST_ZOOM), (width, height))
    sources = []
    for turn in TURNS:
        pose = _pose(*turn, WIDEST_ZOOM)
        moves = (frontal - project(points, pose, (width, height))).T
        moves[2] = 1
        drawn = rasterise_head(points, pose, (width, height)).draw(moves)
        # The wide blur carries the flow on past the head's outline.
        x, y, cover = (blur(plane, 1) + 0.01 * blur(plane, 4) for plane in drawn)
        flow = np.array([x, y]) / (cover + 1e-6)
        flow -= flow[middle].mean(axis=(1, 2), keepdims=True)
        across, down = (flow + np.indices(shape)[::-1]).astype(np.float32)
        sources.append((across, down))
    return sources


def _pose(yaw: float, pitch: float, zoom: float) -> Array:
    return np.array([*pose_of(yaw, pitch)[:5], zoom])
