"""Cut a run into many small studies, and count how often each finds the effect that all share."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from scipy import special

from tabiya.report.figures import (
    ACCENT,
    CONTRAST,
    Chart,
    legend_below,
    plain_log_axis,
    show_percent,
)
from tabiya.report.page import Finding, Gallery, Section
from tabiya.report.tables import PERCENT, WHOLE, Column, Row, Table
from tabiya.stats.intervals import wilson, with_interval
from tabiya.study.analysis.hypotheses import evaluate
from tabiya.study.chapters import Chapter
from tabiya.study.design.questions import Hypothesis
from tabiya.study.design.spec import Spec
from tabiya.study.evidence import CellResults, Evidence, Family, Unit

LEAST_STUDIES = 2
_SHOWN = [
    Column("Hypothesis", "hypothesis"),
    *(
        Column(key.replace("_", " ").capitalize(), key, WHOLE)
        for key in ("games_per_cell", "studies", "detected")
    ),
    Column("Detected %", "rate", PERCENT, "rate"),
    Column("Predicted %", "predicted", PERCENT),
]


def power_check_chapter(spec: Spec, evidence: Evidence, games_per_cell: int) -> Iterator[Chapter]:
    rows = (row for each in spec.hypotheses for row in _rows(each, spec, evidence, games_per_cell))
    if (frame := pd.DataFrame(rows)).empty:
        return
    agreeing = frame["predicted"].between(frame["rate_low"], frame["rate_high"]).sum()
    details = [
        f"At {row.games_per_cell:,} games a cell, {row.detected} of {row.studies} studies find it "
        f"({PERCENT(row.rate)}%), where {PERCENT(row.predicted)}% were predicted."
        for row in frame.itertuples()
    ]
    headline = f"Detection agrees with the predicted power at {agreeing} of {len(frame)} sizes."
    caption = (
        "The prediction takes the whole run's effect as true. Each size cuts up the same games, "
        "so the sizes are not independent checks."
    )
    charts = [
        Chart(f"Power check: {name}", str(name), 3.4, partial(_draw, rows))
        for name, rows in frame.groupby("hypothesis", sort=False)
    ]
    section = Section(
        "Predicted and real power",
        galleries=[Gallery("How often is the effect found?", "Bars are 95% intervals.", charts)],
        tables=[Table("Detections", caption, frame, _SHOWN, "power_check", expanded=True)],
    )
    yield Chapter(section, [Finding(headline, details)], leads=True)


def _rows(hypothesis: Hypothesis, spec: Spec, evidence: Evidence, rounds: int) -> Iterator[Row]:
    if not hypothesis.check_power_at:
        return
    families = [evidence.family(name) for name in spec.families_of(hypothesis)]
    whole = evaluate(hypothesis, families, {})
    z = (-1 if whole.is_above else 1) * special.ndtri(max(whole.p / 2, 1e-300))
    signs = {"either": (1, -1), "above": (1,), "below": (-1,)}[hypothesis.direction]
    for size in sorted(set(hypothesis.check_power_at)):
        if (count := rounds // size) < LEAST_STUDIES or math.isnan(z):
            continue
        parts = zip(*(_cut(f, size // spec.games_per_block, count) for f in families), strict=True)
        tests = (evaluate(hypothesis, part, {}).p_towards(hypothesis.direction) for part in parts)
        detected = sum(p < spec.alpha for p in tests)
        shift, critical = z * math.sqrt(size / rounds), -special.ndtri(spec.alpha / len(signs))
        yield {
            "hypothesis": hypothesis.name,
            "games_per_cell": size,
            "studies": count,
            "detected": detected,
            **with_interval("rate", wilson(detected / count, count)),
            "predicted": sum(special.ndtr(sign * shift - critical) for sign in signs),
        }


def _cut(family: Family, blocks: int, count: int) -> list[Family]:
    """Cut a family into `count` studies of so many blocks each."""

    def parts(cell: CellResults) -> Sequence[CellResults]:
        units: dict[int, Counter[Unit]] = defaultdict(Counter)
        for unit, times in cell.units.items():
            part, block = divmod(unit.block - 1, blocks)
            units[part][unit._replace(block=block + 1)] = times
        return [replace(cell, units=units[part], moves_keys=set()) for part in range(count)]

    return [Family(cells) for cells in zip(*map(parts, family.cells), strict=True)]


def _draw(rows: pd.DataFrame, axes: Axes) -> None:
    sizes = rows["games_per_cell"]
    (predicted,) = axes.plot(sizes, rows["predicted"], "s-", color=CONTRAST, ms=3)
    axes.vlines(sizes, rows["rate_low"], rows["rate_high"], ACCENT)
    (detected,) = axes.plot(sizes, rows["rate"], "o", color=ACCENT)
    plain_log_axis(axes, "Games a cell")
    axes.set_ylim(0, 1.03)
    show_percent(axes.yaxis)
    legend_below(axes, {"detected": detected, "predicted": predicted})
