import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def code_in(page, language):
    return "\n".join(
        re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)
    )


def output_of(*command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    return tmp_path


def test_the_tutorial_runs_and_does_as_it_says(checkout):
    printed = output_of("sh", "-ec", code_in(ROOT / "docs/tutorial.md", "sh"), folder=checkout)
    assert len(re.findall(r"person06 +unknown", printed)) == 2
    assert re.search(r"person06/001.jpg,person06,1,person06,[\d.]+,true", printed)
    assert {"faces.png", "matches.png", "relit.png", "report.html", "heads"} <= {
        path.name for path in (checkout / "out/tutorial").iterdir()
    }


def test_the_api_example_runs(checkout):
    printed = output_of(
        sys.executable, "-c", code_in(ROOT / "docs/api.md", "python"), folder=checkout
    )
    assert "person01/000.jpg person01" in printed
    assert "person06/000.jpg unknown" in printed


def test_the_command_reference_is_current():
    printed = output_of(sys.executable, "bin/command_reference.py", folder=ROOT)
    assert printed == (ROOT / "docs/commands.md").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
