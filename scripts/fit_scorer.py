"""Fit the trees and the opening theory with which the shipped calibrations score games.

    python -m scripts.fit_scorer GAMES... --theory GAMES --adviser ENGINE:DEPTH... --out DIR

The advisers take turns to suggest a move at every decision of some validation players, and the
trees learn to tell those moves from the people's. Give DIR to `tabiya fairplay calibrate --scorer`.
"""

import argparse
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.decisions.examine import prepare_analysis
from tabiya.decisions.sides import sampled_sides, with_moves
from tabiya.engines.analysis import AnalysisSettings, Analyst, open_analyst
from tabiya.engines.limits import Limit
from tabiya.fairplay.benchmark.unseen_help import advice_of
from tabiya.fairplay.calibration.two_pass import TwoPassCalibration
from tabiya.fairplay.scoring import evidence
from tabiya.fairplay.scoring.boosted_trees import BoostedTrees
from tabiya.fairplay.scoring.human_models import HumanModels
from tabiya.fairplay.scoring.predicted_decisions import JudgedMoves, PredictedDecisions
from tabiya.fairplay.scoring.theory import OpeningTheory
from tabiya.games.library.reader import ORDINARY, open_games
from tabiya.runtime import defaults
from tabiya.runtime.parallel.workers import Workers

SIDES = 180  # From each file or library.
# In classical chess a master picks the analyst's own move nearly as often as a far stronger engine
# does. What tells them apart is that the engine loses nothing, so `--masters` drops these features.
AGREEMENT = ["rank", "loss", "probe", "deep_best", "leads_late", "leads"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+", type=Path)
    parser.add_argument("--theory", type=Path, required=True)
    parser.add_argument("--adviser", nargs="+", type=adviser_named, required=True)
    parser.add_argument("--masters", action="store_true", help="for classical chess")
    parser.add_argument("--out", type=Path, required=True)
    given = parser.parse_args()
    with open_games(given.theory) as library:
        games = library.read(f"SELECT start_fen, chess960, moves FROM games WHERE {ORDINARY}")
    theory, models = OpeningTheory.of(games), HumanModels.load("builtin", {})
    sides = pa.concat_batches(list(map(validation_sides, given.games)))
    settings = prepare_analysis(defaults.ENGINE, defaults.ANALYSIS_DEPTH)
    with open_analyst(settings, Workers()) as analyst:
        people = PredictedDecisions.of(sides, analyst, models)
        people = evidence.without_theory_or_forced(people, theory)
        helped = advised(people, given.adviser, analyst)
        scorer = fitted(theory, people, helped, analyst, AGREEMENT if given.masters else [])
        data = ", ".join(path.name for path in given.games)
        about = {"command": "python -m scripts.fit_scorer", "data": data}
        TwoPassCalibration.fit(scorer, people, analyst, models, **about).save(given.out)


def adviser_named(text: str) -> AnalysisSettings:
    command, _, depth = text.rpartition(":")
    return AnalysisSettings.prepare(shlex.split(command), 1, Limit(depth=int(depth)))


def validation_sides(games: Path) -> pa.RecordBatch:
    with open_games(games) as library:
        sides = sampled_sides(library, "all", seed=0)
        return with_moves(library, sides[sides["part"] == "validation"][:SIDES])


def advised(
    people: PredictedDecisions, advisers: list[AnalysisSettings], analyst: Analyst
) -> PredictedDecisions:
    """Put an adviser's move in the place of every move. Each side has one adviser."""
    columns, values = np.zeros(len(people), int), np.zeros(len(people))
    for turn, adviser in enumerate(advisers):
        rows = people.side % len(advisers) == turn
        columns[rows], values[rows] = advice_of(people[rows], adviser, analyst)
    return people.as_if_played(JudgedMoves(columns, values))


def fitted(
    theory: OpeningTheory,
    people: PredictedDecisions,
    helped: PredictedDecisions,
    analyst: Analyst,
    dropped: list[str],
) -> evidence.EvidenceScorer:
    is_helped = np.repeat([False, True], len(people))
    quick = pd.concat(map(evidence.quick_features, (people, helped)))
    deep = pd.concat(
        evidence.deep_features(each, evidence.analyse_deeply(each, analyst))
        for each in (people, helped)
    ).drop(columns=dropped)
    quick_trees, deep_trees = (BoostedTrees.fit(each, is_helped, seed=0) for each in (quick, deep))
    # `python -m bench.fairplay GAMES partial_help` checks what case notes make of this line.
    unaided, aided = np.split(evidence.evidence_of(quick_trees(quick)), 2)
    gain = np.polyfit(people.best_move_chance, (aided - unaided) / unaided.std(), 1)
    return evidence.EvidenceScorer(theory, quick_trees, deep_trees, gain.tolist())


if __name__ == "__main__":
    main()
