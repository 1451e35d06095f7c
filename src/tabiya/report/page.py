"""What a report's page holds: the answer, its cautions, and sections of charts and tables."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from tabiya.report.chart import Chart
from tabiya.report.tables import Table
from tabiya.report.viewer import Viewer

MAX_SLUG_LENGTH = 80


class Finding(NamedTuple):
    """A part of the answer: a sentence to remember, and those that support it."""

    headline: str
    details: Sequence[str] = ()


@dataclass(frozen=True)
class Gallery:
    title: str
    caption: str
    charts: Sequence[Chart]
    small: bool = False


@dataclass(frozen=True)
class Card:
    """A small chart, such as a board, with a few sentences beside it."""

    chart: Chart
    heading: str
    sentences: Sequence[str]


@dataclass(frozen=True)
class TextBlock:
    title: str
    text: str


@dataclass(frozen=True)
class Section:
    title: str
    introduction: str = ""
    facts: Sequence[tuple[str, str]] = ()
    galleries: Sequence[Gallery] = ()
    tables: Sequence[Table] = ()
    listings: Sequence[TextBlock] = ()
    viewer: Viewer | None = None
    cards: Sequence[Card] = ()

    def charts(self) -> list[Chart]:
        in_galleries = [chart for gallery in self.galleries for chart in gallery.charts]
        return in_galleries + [card.chart for card in self.cards]


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    findings: Sequence[Finding]
    cautions: Sequence[str]
    sections: Sequence[Section]
    links: Sequence[tuple[str, str]] = ()  # The text and the address of each.
    # Further pages of the same report, by their files' names. Each is made when it is written.
    linked: Mapping[str, Callable[[], "Page"]] = field(default_factory=dict)
    is_one_sheet: bool = False  # Whether it is set tightly, to print on one sheet.
    pgn_files: Mapping[str, str] = field(default_factory=dict)  # The text of each, by its name.
    # Words that are a link wherever a finding or a caution has them, with the address of each.
    mentions: Mapping[str, str] = field(default_factory=dict)
    methods: str = ""  # If there are any, the report also gets its parts for a paper.

    def charts(self, taken: Collection[str] = ()) -> dict[str, Chart]:
        """List the charts in order, under names that are safe for files, unique and not `taken`."""
        named: dict[str, Chart] = {}
        for section in self.sections:
            for chart in section.charts():
                free = (name for name in file_names(chart.name) if name not in taken)
                named[next(name for name in free if name not in named)] = chart
        return named

    def in_words(self) -> str:
        """Give the answer as plain text."""
        paragraphs = [
            [headline, *(f"- {d}" for d in details)] for headline, details in self.findings
        ]
        paragraphs.append([f"Caution: {caution}" for caution in self.cautions])
        return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def file_names(name: str) -> Iterator[str]:
    """Yield names that are safe for a file: the plainest, and then numbered ones."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall(r"[a-z0-9]+", plain))[:MAX_SLUG_LENGTH]
    yield slug
    yield from (f"{slug}-{copy}" for copy in count(2))
