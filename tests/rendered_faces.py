"""Datasets of rendered people, without the files."""

import dataclasses

from facesub.heads.rigs import Rig
from facesub.heads.shots import Plan
from facesub.heads.studio import Studio, rendered_batches
from facesub.records import concatenate


def rendered(people, each, take=0, size=(42, 48)):
    plan = Plan(people, Rig({}, {}), each, (10, 8), (60, 40), take=take)
    faces = concatenate(list(rendered_batches(Studio(plan, size, noise=0.004))))
    return dataclasses.replace(faces, truth=None)
