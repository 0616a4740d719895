import csv
import io
import itertools
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from facesub.reports.tables import Table

AWKWARD = ["[red]x[/red]", "../x", "<b>&amp;", "a|b", "*a*_b_", "`c`", "a\\b", "~~d~~", "李 é"]


def read_csv(table):
    return list(csv.reader(io.StringIO(table.text("csv"))))[1:]


def test_a_terminal_table_lines_up_wide_characters_and_figures():
    table = Table(["name", "score"], [["李", -1.5], ["[red]", 10], ["x", None]], "Title", "Note")
    assert table.text().splitlines() == [
        "Title",
        "name   score",
        "-----  -----",
        "李      -1.5",
        "[red]     10",
        "x          -",
        "Note",
    ]


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1"])
def test_csv_disarms_formulas(formula):
    assert read_csv(Table(["a"], [[formula]])) == [["'" + formula]]


def test_csv_keeps_numbers_and_ordinary_text():
    row = [np.float32(-0.1), -3, "-35", "007", np.True_, None, 'a,"b"\nc', "9\u202fAM"]
    expected = ["-0.1", "-3", "-35", "007", "true", "", 'a,"b"\nc', "9\u202fAM"]
    assert read_csv(Table("abcdefgh", [row])) == [expected]


@given(st.text())
def test_json_lines_keep_text_exactly(text):
    written = Table(["a", "b", "c"], [[text, np.int32(2), float("nan")]]).text("jsonl")
    assert json.loads(written) == {"a": text, "b": 2, "c": None}


@pytest.mark.parametrize("form", ["table", "csv", "jsonl", "markdown", "latex", "html"])
def test_control_characters_are_spelled_out(form):
    label = "a\x1b[2J\r\x9b\u202e\udcff"
    assert Table([label], [[label]], label, label).text(form).replace("\n", "").isprintable()


def test_markdown_renders_to_the_same_cells_as_html():
    table = Table(["label"], [[label] for label in AWKWARD])
    rendered = MarkdownIt().enable(["table", "strikethrough"]).render(table.text("markdown"))
    cells = re.compile("<td>(.*?)</td>")
    assert cells.findall(rendered) == cells.findall(table.text("html"))
    assert "&lt;b&gt;&amp;amp;" in cells.findall(rendered)


def test_latex_escapes_commands():
    written = Table(["a_b", "n"], [[r"[x]\input{y}", "5% ± 1"]]).text("latex")
    assert r"{[}x{]}\textbackslash{}input\{y\} & 5\% $\pm$ 1 \\" in written


@pytest.mark.parametrize("form", ["table", "csv", "jsonl"])
def test_rows_are_written_before_the_last_one_is_made(form):
    class ClosedPipe(io.StringIO):
        def write(self, text):
            if self.tell() > 100:
                raise BrokenPipeError
            return super().write(text)

    with pytest.raises(BrokenPipeError):
        Table(["n"], zip(itertools.count())).write(ClosedPipe(), form)
