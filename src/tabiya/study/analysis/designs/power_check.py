"""Cut a run into many small studies, and count how often each finds the effect that all share."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd
from scipy import special

from tabiya.report.tables import Row
from tabiya.stats.intervals import wilson, with_interval
from tabiya.study.analysis.designs.hypotheses import evaluate
from tabiya.study.data import CellResults, Family, SamplingUnit, StudyData
from tabiya.study.design.questions import Hypothesis
from tabiya.study.design.spec import Spec
from tabiya.study.sources import RunOrigin

MIN_STUDIES = 2


def power_check_table(run: RunOrigin, data: StudyData) -> pd.DataFrame:
    """Set detections beside the predicted power, at each of a hypothesis's `check_power_at`."""
    spec, size = run.spec, run.launches[-1].games_per_cell
    hypotheses = [each for each in spec.hypotheses if each.check_power_at and run.is_finished]
    return pd.DataFrame(row for each in hypotheses for row in _rows(each, spec, data, size))


def _rows(hypothesis: Hypothesis, spec: Spec, data: StudyData, rounds: int) -> Iterator[Row]:
    """Take the whole run's z as true, and scale it by the square root of each smaller size."""
    families = [data.family(name) for name in spec.families_of(hypothesis)]
    whole = evaluate(hypothesis, families, {})
    z = (-1 if whole.is_above else 1) * special.ndtri(max(whole.p / 2, 1e-300))
    signs = {"either": (1, -1), "above": (1,), "below": (-1,)}[hypothesis.direction]
    for size in sorted(set(hypothesis.check_power_at)):
        if (count := rounds // size) < MIN_STUDIES or math.isnan(z):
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
        units: dict[int, Counter[SamplingUnit]] = defaultdict(Counter)
        for unit, times in cell.units.items():
            part, block = divmod(unit.block - 1, blocks)
            units[part][unit._replace(block=block + 1)] = times
        return [replace(cell, units=units[part], moves_keys=set()) for part in range(count)]

    return [Family(cells) for cells in zip(*map(parts, family.cells), strict=True)]
