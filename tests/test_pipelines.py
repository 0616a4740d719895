"""The command as a whole process, among other programs."""

import os
import re
import subprocess
import sys

import made_scores
import photos
import pytest
from made_faces import faces_of, saved

FACESUB = [sys.executable, "-m", "facesub"]


def facesub(*arguments, env=(), **options):
    environment = os.environ | dict(env)
    return subprocess.run([*FACESUB, *arguments], env=environment, capture_output=True, **options)


def with_closed(stream, *arguments):
    """The exit status, and what the other stream got."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    with subprocess.Popen([*FACESUB, *arguments], env=buffered, **pipes) as process:
        getattr(process, stream).close()
        other = (process.stderr if stream == "stdout" else process.stdout).read()
    return process.returncode, other


@pytest.mark.parametrize("probes", [3, 3000])
def test_a_closed_pipe_ends_quietly(tmp_path, probes):
    scores = saved(tmp_path / "scores.h5", made_scores.random_scores(0, probes=probes))
    assert with_closed("stdout", "export", scores) == (0, b"")


def test_work_goes_on_when_nobody_reads_the_messages(tmp_path):
    photos.noise(tmp_path / "1.png")
    (tmp_path / "empty.png").touch()
    faces = tmp_path / "faces.h5"
    assert with_closed("stderr", "crop", tmp_path, "--align=none", "-o", faces) == (0, b"")
    assert faces.exists()


def test_output_is_utf8_in_any_locale(tmp_path):
    faces = saved(tmp_path / "faces.h5", faces_of(["Zoë 顔"]))
    assert "Zoë 顔".encode() in facesub("info", faces, env={"PYTHONIOENCODING": "cp1252"}).stdout


@pytest.mark.parametrize(
    ("words", "offered"),
    [("facesub cr", b"plain,crop\n"), ("facesub split x --protocol pie-r", b"plain,pie-rough\n")],
)
def test_shell_completion(words, offered):
    asked = {"COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert facesub(env={"_FACESUB_COMPLETE": "bash_complete", **asked}).stdout == offered


def test_help_loads_no_heavy_library():
    imports = facesub("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}, check=True).stderr
    assert b" click\n" in imports and not re.search(rb" (numpy|cv2|h5py|rich|PIL)\n", imports)


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_terminal_gets_a_progress_bar_that_honours_no_color(tmp_path, no_colour):
    photos.noise(tmp_path / "1.png")
    (tmp_path / "list.csv").write_text("1.png;ann\n" * 130)
    screen, terminal = os.openpty()
    subprocess.run(
        [*FACESUB, "crop", "list.csv", "--align=none", "--jobs=1", "-o", "faces.h5"],
        cwd=tmp_path,
        env={"PATH": os.environ["PATH"], "TERM": "xterm-256color", "NO_COLOR": no_colour},
        stderr=terminal,
        check=True,
    )
    shown = os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
    assert b"Cropping" in shown
    assert bool(re.search(rb"\x1b\[3\d[;m]", shown)) != bool(no_colour)
