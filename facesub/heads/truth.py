"""The ground truth of rendered datasets: recording it, and getting the heads back."""

import hashlib

from facesub.errors import DataError
from facesub.faces import Truth
from facesub.heads.builtin import builtin_heads
from facesub.heads.model import Head, HeadModel

# The number changes whenever the built-in model does, since files hold only coefficients of it.
BUILT_IN = "built-in 1"


def model_name(model: HeadModel | None) -> str:
    """What `Truth.model` holds for a model, or for None, the built-in one."""
    if model is None:
        return BUILT_IN
    digest = hashlib.sha256()
    for part in (model.shape, model.texture):
        digest.update(part.mean.tobytes())
        digest.update(part.modes.tobytes())
    return digest.hexdigest()


def true_head(truth: Truth, row: int) -> Head:
    """The head that an image shows. Its pose is `truth.pose[row]`."""
    stored = None
    if truth.shape_model is not None and truth.texture_model is not None:
        stored = HeadModel(truth.shape_model, truth.texture_model)
    if truth.model[row] != model_name(stored):
        raise DataError("was rendered from a head model that it does not hold; render it again")
    return (stored or builtin_heads()).head(truth.shape[row], truth.texture[row])
