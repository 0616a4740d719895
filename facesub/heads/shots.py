"""The plan of a rendering: who is shown, in which pose, under which light."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from facesub.faces import Labels
from facesub.heads.camera import pose_of, rotation
from facesub.heads.rigs import Rig, named_light, named_pose, yale_subset
from facesub.records import Array


@dataclass(frozen=True)
class Shot:
    person: int
    number: int
    """Its place among the person's images."""
    pose_name: str
    pose: Array
    light_name: str
    light: Array
    """Unit vector toward the light, in the camera's axes."""

    @property
    def subject(self) -> str:
        return f"person{self.person:02}"

    @property
    def name(self) -> str:
        return f"{self.subject}/{self.number:03}"


@dataclass(frozen=True)
class Plan:
    """Each person in each pose of the rig under each of its lights, `rounds` times over.

    If the rig has no poses, or no lights, one is drawn at random for each round.
    """

    people: range
    rig: Rig
    rounds: int = 1
    pose_range: tuple[float, float] = (15, 12)
    """The largest random yaw and pitch in degrees. Both ranges are Hamm and Lee's (section 2.4)."""
    light_range: tuple[float, float] = (60, 50)
    """The largest random azimuth and elevation."""
    seed: int = 0
    take: int = 0
    """Another take has the same people, and other random poses, lights, backgrounds and noise."""

    def __len__(self) -> int:
        per_round = max(1, len(self.rig.poses)) * max(1, len(self.rig.lights))
        return len(self.people) * self.rounds * per_round

    def __iter__(self) -> Iterator[Shot]:
        for person in self.people:
            for number, setting in enumerate(self._settings(person)):
                yield Shot(person, number, *setting)

    def randomness(self, shot: Shot) -> np.random.Generator:
        """A stream of the shot's own, so that no image depends on which others are drawn."""
        return np.random.default_rng([self.seed, shot.person, self.take, shot.number, 2])

    def _settings(self, person: int) -> Iterator[tuple[str, Array, str, Array]]:
        random = np.random.default_rng([self.seed, person, self.take, 0, 1])
        for _ in range(self.rounds):
            angles = random.uniform(-1, 1, (2, 2)) * (self.pose_range, self.light_range)
            any_pose, any_light = angles.round(1) + 0.0
            for pose_name, pose in self.rig.poses.items() or [named_pose(*any_pose)]:
                turn = rotation(pose if self.rig.lights_follow_head else pose_of())
                for light_name, light in self.rig.lights.items() or [named_light(*any_light)]:
                    yield pose_name, pose, light_name, turn @ light


def labels_of(shots: list[Shot]) -> Labels:
    return Labels.of(
        [shot.name for shot in shots],
        subject=[shot.subject for shot in shots],
        pose=[shot.pose_name for shot in shots],
        light=[shot.light_name for shot in shots],
        subset=[yale_subset(shot.light) for shot in shots],
        direction=[shot.light for shot in shots],
    )
