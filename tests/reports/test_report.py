import json
from html.parser import HTMLParser

import numpy as np
import pytest
from made_scores import random_scores, saved, scores_of

HEADING = "experiment,data,series,x,value\n"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.pictures, self.text = set(), [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        self.pictures += [value for name, value in attributes if name == "alt"]

    def handle_data(self, data):
        self.text += data


def lines_of(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def with_errors(path, errors, probes=200, people=("yaleB01", "yaleB21"), **labels):
    """The two people take turns, and the first `errors` probes are named wrongly."""
    truth = np.arange(probes) % 2
    matrix = np.eye(2)[truth ^ (np.arange(probes) < errors)]
    return saved(path, scores_of(matrix, people, np.array(people)[truth], **labels))


def test_the_page_stands_alone_and_its_parts_come_as_files(run, chain, tmp_path):
    files = chain / "linear/scores.h5", chain / "linear/gallery.h5", chain / "test.h5"
    run("report", *files, "-o", tmp_path / "a.html", "--assets", tmp_path / "parts")
    page = Page(tmp_path / "a.html")
    assert all(link.startswith(("#", "data:image/png")) for link in page.links)
    wanted = {"Error by subset", "CMC", "DET", "Lights linear", "Mistakes", "Bases", "Probes"}
    assert wanted <= set(page.pictures)
    assert "Skipped: Table 2" in page.text
    names = {path.name for path in (tmp_path / "parts").iterdir()}
    assert {"yale-poses-det.png", "yale-poses-det.pdf"} <= names
    assert {f"hamm-and-lee-table-1-yale-poses.{form}" for form in ("csv", "md", "tex")} <= names


def test_table_1_sets_what_evaluate_measures_beside_the_paper(run, chain):
    files = sorted(chain.glob("*/scores.h5"))
    warped = json.loads(run("evaluate", files[-1], "--format", "json").stdout)["subsets"]
    ours = " ".join(f"{subset['prediction_error']:.4f}" for subset in warped.values())
    lines = lines_of(run("report", *files))
    assert "paper warped 0.0124 0.0154 0.0269 0.0609" in lines
    assert f"ours warped {ours}" in lines


def test_table_2_says_where_we_fall_short(run, tmp_path):
    subsets = ["4"] * 100 + ["1", "2", "3", "3"] * 25
    files = [
        with_errors(tmp_path / f"yale-paper/{method}/0.h5", 2, subset=subsets)
        for method in ("bim-9", "bim-30")
    ]
    lines = lines_of(run("report", *files))
    measured = "0.0 (0/50) 0.0 (0/50) 2.0 (2/100)"
    assert f"BIM, 9 bases 0.0 0.0 7.1 {measured} as good or better" in lines
    assert f"BIM, 30 bases 0.0 0.0 0.7 {measured} short in 4" in lines


@pytest.mark.parametrize(
    ("errors", "row"),
    [
        (0, "0.00 (0/200) 0.00 0.50 1.00 - - 0.65 0.3 meets the target"),
        (1, "0.50 (1/200) 1.00 0.50 1.00 - - 0.65 0.3 meets the floor"),
        (3, "1.50 (3/200) 2.00 0.50 1.00 - - 0.65 0.3 short of the floor; behind dlib"),
    ],
)
def test_the_default_is_judged_beside_its_peers_and_untuned_people(run, tmp_path, errors, row):
    ours = with_errors(tmp_path / "yale-38/default/0.h5", errors)
    peer = with_errors(tmp_path / "yale-38/dlib/0.h5", 1)
    assert f"yale-38 {row}" in lines_of(run("report", ours, peer))


def test_variants_of_a_protocol_get_rows_of_their_own(run, tmp_path):
    file = with_errors(tmp_path / "yale-38-light-70/default/0.h5", 4)
    assert "yale-38-light-70 2.00 (4/200) 2.00 - - - - - - -" in lines_of(run("report", file))


def test_a_peer_keeps_its_better_equal_error_rate(run, tmp_path):
    files = [
        saved(tmp_path / f"yale-38/{method}/0.h5", random_scores(0, margin=margin))
        for method, margin in {"default": 2, "dlib": 1, "dlib-normalised": 20}.items()
    ]
    (row,) = (line for line in lines_of(run("report", *files)) if "equal error rate" in line)
    assert row.endswith("] 0.00 - 1.6 0.8 short of the floor")


def test_experiments_say_what_they_were_measured_on(run, tmp_path):
    rows = "lee-figure3-bases,rendered,BIM,9,0.25\nlee-figure3-bases,real,BIM,9,0.5\n"
    (tmp_path / "a.csv").write_text(HEADING + rows)
    text = " ".join(lines_of(run("report", tmp_path / "a.csv")))
    assert "on rendered heads bases BIM ----- ---- 9 0.25" in text
    assert "on real faces bases BIM ----- --- 9 0.5" in text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n", "a.csv: its columns must be"),
        (HEADING + "a,real,b,1,many\n", "a.csv, line 2"),
        (HEADING + "a,real,b,1,nan\n", "nan is not a finite number"),
    ],
)
def test_a_bad_experiment_file_is_named(run, tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    assert message in run("report", tmp_path / "a.csv", status=1).stderr


def test_labels_stay_text_and_jobs_change_no_byte(run, tmp_path):
    name = "<script>alert(1)</script>"
    file = with_errors(tmp_path / "a.h5", 2, people=(name, "b"), method='"><b>')
    for jobs in (1, 2):
        run("report", file, "-o", tmp_path / f"{jobs}.html", "--jobs", jobs)
    page = Page(tmp_path / "1.html")
    assert name in page.text
    assert not {"script", "b"} & page.tags
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "2.html").read_bytes()
