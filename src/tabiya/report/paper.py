r"""A report's parts for a paper: PDF figures, LaTeX tables, its methods, and a main file.

>>> print(latex("50% of R&D: χ² > −1"))
50\% of R\&D: $\chi$\textsuperscript{2} $>$ $-$1
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

from tabiya.report.chart import Chart, image_of
from tabiya.report.page import Page, file_names
from tabiya.report.tables import Table
from tabiya.runtime.progress import progress
from tabiya.runtime.storage.files import make_folder, write_text

PAPER_FOLDER = "paper"
LETTERS_ACROSS = 95  # At \small, within margins of 2 cm.
MAX_ROWS_IN_A_FLOAT = 45

# LaTeX reads accented Latin letters by itself. These are its own signs, and those that we write.
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # After a row's end they would be its options.
    | {"<": "$<$", ">": "$>$", "−": "$-$", "∞": r"$\infty$", "′": "$'$"}  # noqa: RUF001
    | {"χ": r"$\chi$", "²": r"\textsuperscript{2}", "\n": " "}
)
_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\begin{document}"""


def latex(text: str) -> str:
    return text.translate(_LATEX)


def write_paper(page: Page, charts: Mapping[str, Chart], folder: Path) -> None:
    """Write `figure-*.pdf`, `table-*.tex`, `methods.tex`, and `paper.tex`, which includes them."""
    write_text(make_folder(folder) / "methods.tex", f"{latex(page.methods)}\n")
    parts = [_PREAMBLE, rf"\section*{{{latex(page.title)}}}", r"\input{methods}"]
    captions = {
        chart: chart.caption or gallery.caption
        for section in page.sections
        for gallery in section.galleries
        for chart in gallery.charts
    }
    with progress("Drawing", len(charts), "figures for print") as advance:
        for name, chart in charts.items():
            (folder / f"figure-{name}.pdf").write_bytes(image_of(chart.figure(), "pdf"))
            parts.append(_figure(name, f"{_as_sentence(chart.title)} {captions.get(chart, '')}"))
            advance(1)
    taken = set[str]()
    for section in page.sections:
        for table in (
            each for each in section.tables if not each.frame.empty and each.shown_columns
        ):
            taken.add(
                name := next(
                    n for n in file_names(f"{section.title} {table.title}") if n not in taken
                )
            )
            write_text(folder / f"table-{name}.tex", "\n".join(_table(name, section.title, table)))
            parts.append(rf"\input{{table-{name}}}")
        parts.append(r"\clearpage")  # LaTeX can hold back only so many floats.
    write_text(folder / "paper.tex", "\n".join([*parts, "\\end{document}\n"]))


def _as_sentence(title: str) -> str:
    return title if title.endswith(("?", ".")) else f"{title}."


def _figure(name: str, caption: str) -> str:
    return (
        "\\begin{figure}[htbp]\\centering\n"
        f"\\includegraphics[width=.7\\linewidth,height=.8\\textheight,keepaspectratio]{{figure-{name}}}\n"
        f"\\caption{{{latex(caption)}}}\\label{{fig:{name}}}\n\\end{{figure}}"
    )


def _table(name: str, section: str, table: Table) -> Iterator[str]:
    columns = table.shown_columns
    rows = [
        [each.header for each in columns],
        *([" ".join(c).strip() for c in r] for r in table.rows),
    ]
    rows = rows[: 1 + MAX_ROWS_IN_A_FLOAT]
    caption = f"{section}: {_as_sentence(table.title)} {table.caption}"
    if len(rows) <= len(table.frame):
        caption += f" These are the first {len(rows) - 1} of {len(table.frame):,} rows."
    is_wide = sum(2 + max(map(len, cells)) for cells in zip(*rows, strict=True)) > LETTERS_ACROSS
    header, *body = (" & ".join(map(latex, row)) + r" \\" for row in rows)
    yield r"\begin{table}[htbp]\centering\small"
    yield rf"\caption{{{latex(caption)}}}\label{{tab:{name}}}"
    yield r"\resizebox{\linewidth}{!}{%" if is_wide else "{%"
    yield rf"\begin{{tabular}}{{{''.join('l' if each.is_text else 'r' for each in columns)}}}"
    yield from (r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}}")
    yield "\\end{table}\n"
