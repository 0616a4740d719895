"""Sections of tables and pictures, as one self-contained HTML page or as files of their own."""

import base64
import html
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

from matplotlib.figure import Figure

from facesub import __version__
from facesub.reports.figures import encoded
from facesub.reports.tables import Table
from facesub.reports.text import printable

_TABLE_FILES = {"csv": "csv", "md": "markdown", "tex": "latex"}
_CSS_PIXELS_PER_INCH = 96


@dataclass(frozen=True)
class Picture:
    name: str
    figure: Figure
    caption: str = ""
    table: Table | None = None
    """The figures that it plots, if no other table has them."""

    @cached_property
    def png(self) -> bytes:
        return encoded(self.figure)


@dataclass(frozen=True)
class Skipped:
    """An experiment of which the report was given nothing, and what its paper prints."""

    text: str
    table: Table | None = None


Item = str | Table | Picture | Skipped


@dataclass(frozen=True)
class Section:
    title: str
    items: Sequence[Item]
    """A string is a paragraph."""


def page(sections: Sequence[Section]) -> str:
    links = (f'<a href="#s{i}">{_escaped(one.title)}</a>' for i, one in enumerate(sections))
    parts = [
        "<!doctype html>",
        '<html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        "<title>facesub report</title>",
        f"<style>{files('facesub.reports').joinpath('page.css').read_text()}</style>",
        "<h1>facesub report</h1>",
        f"<nav>{' '.join(links)}</nav>",
    ]
    for index, section in enumerate(sections):
        parts.append(f'<section id="s{index}"><h2>{_escaped(section.title)}</h2>')
        for is_picture, items in itertools.groupby(section.items, lambda i: isinstance(i, Picture)):
            markup = "\n".join(map(_markup, items))
            parts.append(f"<div class=pictures>{markup}</div>" if is_picture else markup)
        parts.append("</section>")
    parts.append(
        f"<footer>facesub {__version__}. Any faces here are biometric data.</footer></html>"
    )
    return "\n".join(parts) + "\n"


def separate_files(sections: Sequence[Section]) -> Iterator[tuple[str, bytes]]:
    """The name and content of each picture as PNG and PDF, and each table in three formats."""
    uses: Counter[tuple[type, str]] = Counter()

    def stem(kind: type, section: Section, title: str) -> str:
        subject = re.split("[:%(]", title)[0]
        slug = "-".join(re.findall("[a-z0-9]+", f"{section.title} {subject}".lower()))[:100]
        uses[kind, slug] += 1
        return slug if uses[kind, slug] == 1 else f"{slug}.{uses[kind, slug]}"

    for section in sections:
        for item in section.items:
            if isinstance(item, Picture):
                name = stem(Picture, section, item.name)
                yield f"{name}.png", item.png
                yield f"{name}.pdf", encoded(item.figure, "pdf")
        for table in _tables(section):
            name = stem(Table, section, table.title)
            for suffix, form in _TABLE_FILES.items():
                yield f"{name}.{suffix}", table.text(form).encode()


def plain_text(sections: Sequence[Section]) -> str:
    """The tables alone, for a terminal."""
    return "\n".join(
        f"{section.title}. {table.text()}" for section in sections for table in _tables(section)
    )


def _tables(section: Section) -> list[Table]:
    found = (item.table if isinstance(item, Picture) else item for item in section.items)
    return [item for item in found if isinstance(item, Table)]


def _markup(item: Item) -> str:
    if isinstance(item, str):
        return f"<p>{_escaped(item)}</p>"
    if isinstance(item, Table):
        return item.text("html")
    if isinstance(item, Skipped):
        printed = item.table.text("html") if item.table else ""
        return f"{printed}<p class=skipped>Skipped: {_escaped(item.text)}</p>"
    width = round(item.figure.get_figwidth() * _CSS_PIXELS_PER_INCH)
    source = f"data:image/png;base64,{base64.b64encode(item.png).decode()}"
    return (
        f'<figure style="width:{width}px"><img alt="{_escaped(item.name)}" src="{source}">'
        f"<figcaption>{_escaped(item.caption)}</figcaption></figure>"
    )


def _escaped(text: str) -> str:
    return html.escape(printable(text))
