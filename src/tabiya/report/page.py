"""A report: one page that works offline, with its tables and figures as files beside it."""

import base64
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from tabiya.report.figures import Chart
from tabiya.report.tables import Table, write_csv
from tabiya.report.viewer import Viewer, viewer_assets
from tabiya.runtime.files import make_folder, write_bytes, write_text
from tabiya.runtime.progress import progress
from tabiya.runtime.version import __version__

PAGE_FILE = "report.html"
# Lists what the last report wrote, so that the next one can clear it without touching users' files.
MANIFEST_FILE = ".report-files"
MAX_SLUG_LENGTH = 80

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("tabiya.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _with_commands(text: str) -> Markup:
    """Set the commands that a sentence quotes, as `tabiya doctor`, in the type of code."""
    return Markup(re.sub(r"`(tabiya [^`]*)`", r"<code>\1</code>", str(escape(text))))


_templates.filters["with_commands"] = _with_commands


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
class Listing:
    title: str
    text: str


@dataclass(frozen=True)
class Section:
    title: str
    introduction: str = ""
    facts: Sequence[tuple[str, str]] = ()
    galleries: Sequence[Gallery] = ()
    tables: Sequence[Table] = ()
    listings: Sequence[Listing] = ()
    viewer: Viewer | None = None


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    findings: Sequence[Finding]
    cautions: Sequence[str]
    sections: Sequence[Section]

    def charts(self) -> Iterator[Chart]:
        for section in self.sections:
            for gallery in section.galleries:
                yield from gallery.charts

    def in_words(self) -> str:
        """Give the answer as plain text."""
        paragraphs = [
            [headline, *(f"- {d}" for d in details)] for headline, details in self.findings
        ]
        paragraphs.append([f"Caution: {caution}" for caution in self.cautions])
        return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def write_report(page: Page, tables: Mapping[str, pd.DataFrame], folder: Path) -> Path:
    """Write the page, `tables/*.csv` and `figures/`, and return the page's path."""
    written = {make_folder(folder / "tables") / f"{name}.csv" for name in tables}
    for name, frame in tables.items():
        write_csv(frame, folder / "tables" / f"{name}.csv")

    charts, images = list(page.charts()), {}
    with progress("Drawing", len(charts), "figures") as advance:
        for chart in charts:
            rendered = chart.render()
            written |= _write_figure(chart.name, rendered, make_folder(folder / "figures"), written)
            images[chart] = base64.b64encode(rendered["svg"]).decode()
            advance(1)

    assets = viewer_assets() if any(section.viewer for section in page.sections) else None
    html = _templates.get_template("page.html").render(
        page=page, images=images, assets=assets, version=__version__
    )
    write_text(folder / PAGE_FILE, html)
    _clear_outdated(folder, written)
    return folder / PAGE_FILE


def _write_figure(
    name: str, formats: dict[str, bytes], folder: Path, taken: set[Path]
) -> set[Path]:
    stem = next(each for each in _stems(name) if folder / f"{each}.svg" not in taken)
    files = {folder / f"{stem}.{suffix}": data for suffix, data in formats.items()}
    for path, data in files.items():
        write_bytes(path, data)
    return set(files)


def _stems(name: str) -> Iterator[str]:
    """Yield file names for a chart, safe on any system whatever its name holds."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall(r"[a-z0-9]+", plain))[:MAX_SLUG_LENGTH]
    yield slug
    yield from (f"{slug}-{copy}" for copy in count(2))


def _clear_outdated(folder: Path, written: set[Path]) -> None:
    manifest = folder / MANIFEST_FILE
    earlier = manifest.read_text(errors="replace").split() if manifest.exists() else []
    for path in {*folder.glob("tables/*"), *folder.glob("figures/*")} - written:
        if path.name in earlier:
            path.unlink()
    write_text(manifest, "".join(f"{path.name}\n" for path in sorted(written)))
