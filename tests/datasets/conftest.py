import pytest

from facesub import storage
from facesub.faces import Dataset


@pytest.fixture
def crop(run, tmp_path):
    """Run `crop`, and return its dataset and its messages."""

    def invoke(*arguments, **options):
        result = run("crop", *arguments, "-o", tmp_path / "cropped.h5", **options)
        faces = storage.load(tmp_path / "cropped.h5", Dataset) if not result.exit_code else None
        return faces, result.stderr

    return invoke
