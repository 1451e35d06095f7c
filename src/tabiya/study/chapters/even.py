"""The handicap that a survey found fairest, and whether new games bear that out."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tabiya.report.page import Finding, Section
from tabiya.report.tables import GAMES, PERCENT, SCORE, Column, Row, Table, named_rows, text_columns
from tabiya.runtime.words import counted
from tabiya.study.analysis.groups import summary
from tabiya.study.chapters import Chapter
from tabiya.study.chapters.survey import chosen_cells
from tabiya.study.design.spec import Spec
from tabiya.study.evidence import CellResults, Evidence, tally
from tabiya.study.runs.survey import Choices

WIDEST_EVEN = 0.15  # About 100 Elo. The default of 200 new games is enough to come within it.
_SHOWN = [
    *text_columns("condition", "handicap"),
    Column("Survey %", "survey_score", PERCENT),
    GAMES,
    SCORE,
]


def even_chapter(spec: Spec, evidence: Evidence, choices: Choices) -> Iterator[Chapter]:
    frame = pd.DataFrame(_row(*cells, evidence) for cells in chosen_cells(spec, evidence, choices))
    caption = (
        f"Chosen after {counted(choices['games_per_cell'], 'game')} a cell, by the mean of its own "
        "score and a curve through all the handicaps' points. The games and score are new ones."
    )
    section = Section(
        "The even handicap", tables=[Table("The choice", caption, frame, _SHOWN, "even", True)]
    )
    findings = [_finding(row) for row in named_rows(frame)]
    alone = {family for family in spec.evaluation_families if len(spec.families[family]) == 1}
    yield Chapter(section, findings, leads=True, speaks_for=alone)


def _row(survey: CellResults, fresh: CellResults, evidence: Evidence) -> Row:
    results = summary([fresh], evidence)
    return {
        "family": fresh.family,
        "condition": fresh.condition,
        "giver": fresh.counts_for,
        "handicap": survey.start,
        "survey_score": tally([survey], "score").mean,
        **{key: results[key] for key in ("games", "score", "score_low", "score_high")},
    }


def _finding(row: Any) -> Finding:
    if not row.games:
        return Finding(f"The survey chose odds of {row.handicap}, which have no new results yet.")
    result = (
        f"In {counted(row.games, 'new game')}, {row.giver} scores {PERCENT(row.score)}% "
        f"({PERCENT(row.score_low)} to {PERCENT(row.score_high)}) when giving them."
    )
    if row.score_low <= 0.5 <= row.score_high:
        within = max(0.5 - row.score_low, row.score_high - 0.5)
        claim = f"are even to within {PERCENT(within)} points of score"
        if within > WIDEST_EVEN:
            claim = "may be even, but there are too few games to tell"
        return Finding(f"Odds of {row.handicap} {claim}.", [result])
    size, cure = ("small", "larger") if row.score > 0.5 else ("large", "smaller")
    headline = f"Odds of {row.handicap} came nearest in the survey, but are too {size}."
    return Finding(headline, [result, f"Try {cure} handicaps, or a longer survey."])
