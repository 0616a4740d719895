import os
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")

import pytest
from click.testing import CliRunner
from hypothesis import settings

from facesub.cli import facesub

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real databases."""
    if "FACESUB_DATA" not in os.environ:
        pytest.skip("FACESUB_DATA names no folder of real data")
    return Path(os.environ["FACESUB_DATA"]).resolve()


@pytest.fixture(scope="session")
def run():
    """Run a facesub command in this process, check its exit status and return click's result."""

    def invoke(*arguments, status=0, stdin=None):
        result = CliRunner(env={"FACESUB_JOBS": "1"}).invoke(
            facesub, [str(argument) for argument in arguments], input=stdin, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    return invoke
