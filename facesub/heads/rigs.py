"""Named sets of poses and lights: the papers' capture rigs."""

from dataclasses import dataclass

import numpy as np

from facesub.heads.camera import direction, pose_of
from facesub.records import Array


@dataclass(frozen=True)
class Rig:
    poses: dict[str, Array]
    """Six parameters each."""
    lights: dict[str, Array]
    """A unit vector toward each light."""
    lights_follow_head: bool = False
    """True if the poses are cameras round a still head, so that lights are in the head's axes."""

    @property
    def directions(self) -> Array:
        return np.array(list(self.lights.values()))


def named_pose(yaw: float, pitch: float, roll: float = 0) -> tuple[str, Array]:
    """A pose under a name such as Y+15P-05R+00."""
    return f"Y{yaw:+03g}P{pitch:+03g}R{roll:+03g}", pose_of(yaw, pitch, roll)


def named_light(azimuth: float, elevation: float) -> tuple[str, Array]:
    """A light under its name in Yale's style, such as A+035E-20."""
    return f"A{azimuth:+04g}E{elevation:+03g}", direction(azimuth, elevation)


def _spiral(count: int, widest: float) -> Array:
    """Directions spread evenly within `widest` degrees of the z axis, starting on it."""
    z = np.linspace(1, np.cos(np.radians(widest)), count)
    turn = np.arange(count) * np.pi * (3 - np.sqrt(5))
    radius = np.sqrt(1 - z * z)
    return np.column_stack([radius * np.cos(turn), radius * np.sin(turn), z])


# Azimuth and elevation, from Lee et al. Table 1.
_VIEWPOINTS = (
    *((0, -61), (72, -29), (36, -35), (-36, -35), (-72, -29), (54, 0), (18, 0), (-18, 0)),
    *((-54, 0), (72, 35), (36, 29), (-36, 29), (-72, 35), (36, 61), (-36, 61), (0, 35)),
)
DOME = Rig(
    {f"V{number:02}": pose_of(*angles) for number, angles in enumerate(_VIEWPOINTS)},
    # The paper gives the number of lights but not their places.
    {f"L{number:03}": light for number, light in enumerate(_spiral(146, widest=120))},
    lights_follow_head=True,
)
DOME_REFERENCE_VIEW = "V06"

# Elevations by azimuth. The rig is symmetric.
_YALE_LIGHTS = {
    0: (0, 20, 45, 90, -20, -35),
    5: (10, -10),
    10: (0, -20),
    15: (20,),
    20: (10, -10, -40),
    25: (0,),
    35: (15, 40, 65, -20),
    50: (0, -40),
    60: (20, -20),
    70: (0, 45, -35),
    85: (20, -20),
    95: (0,),
    110: (15, 40, 65, -20),
    120: (0,),
    130: (20,),
}
# Five poses about 12 degrees from the camera's axis and three about 24, all to one side.
_YALE_POSES = (
    *((0, 0), (0, -12), (-8.5, -8.5), (-12, 0), (-8.5, 8.5), (0, 12)),
    *((-21, -12), (-24, 0), (-21, 12)),
)
YALE = Rig(
    {f"P{number:02}": pose_of(*angles) for number, angles in enumerate(_YALE_POSES)},
    dict(
        named_light(side * azimuth, elevation)
        for side in (1, -1)
        for azimuth, elevations in _YALE_LIGHTS.items()
        for elevation in elevations
    ),
)


def yale_subset(light: Array) -> str:
    """Yale B's subset, 1 to 5, by the angle between a light and the camera's axis."""
    return str(1 + np.count_nonzero(light[2] < np.cos(np.radians([12.5, 26, 52, 78]))))
