"""Score forecast models against the baselines, on games that they have not learnt from."""

from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

import numpy as np
import pandas as pd
from scipy.stats import poisson

from tabiya.forecast import questions, scores
from tabiya.forecast.baselines import BASELINES
from tabiya.forecast.evaluation_page import evaluation_page
from tabiya.forecast.model import ForecastModel, load_model
from tabiya.forecast.sources import DatePart, Protocol, open_sources
from tabiya.forecast.timelines import DRAW
from tabiya.forecast.trials import WITHOUT_CLOCKS, WITHOUT_EVALS, Trials, run_trials
from tabiya.report.result import Report
from tabiya.runtime.errors import InputError, check_choice, check_count
from tabiya.runtime.files import PathName, as_paths
from tabiya.runtime.words import listed

CHIEF_PLIES, PAPER_PLIES = (20, 40, 60), (10, 20, 30, 40, 50, 60)
CURVE_PLIES = (10, 20, 30, 40, 50, 60, 80, 100)
ACCURACIES = (0.6, 0.7, 0.75, 0.8, 0.9)
MAX_PLY, MOST_PLIES = 1000, 20


def evaluate_forecast(
    games: PathName | Iterable[PathName],
    out: PathName | None = None,
    *,
    models: PathName | Iterable[PathName] = "shipped",
    part: DatePart | None = None,
    protocol: Protocol = "all",
    plies: Sequence[int] = (),
    accuracies: Sequence[float] = (),
    as_is: bool = False,
    seed: int = 0,
) -> Report:
    """Score by ply, rating and speed. The baselines are those of the first model of this protocol.

    Without a `part`, a library that a model was trained on gives its test games, and any other
    gives all. `accuracies` are those for which to find the move that reaches them. Games that
    seem to have been chosen by their future count only `as_is`.
    """
    chief = sorted(set(plies or (PAPER_PLIES if protocol == "paper" else CHIEF_PLIES)))
    _check(part, protocol, chief, accuracies)
    loaded = _named(as_paths(models) or ["shipped"])
    models_first = sorted(loaded.values(), key=lambda model: model.card.protocol != protocol)
    with open_sources(games) as sources:
        met = [any(m.has_met(s.fingerprint) for m in loaded.values()) for s in sources]
        parts: list[DatePart] = [part or ("test" if is_met else "all") for is_met in met]
        piles = [
            source.pile(each, as_is=as_is) for source, each in zip(sources, parts, strict=True)
        ]
        curve = sorted({*chief, *CURVE_PLIES, questions.COMEBACK_PLY})
        everything, tally, stride = run_trials(piles, loaded, models_first[0].baselines, curve)
    cautions = [each for source in sources for each in source.cautions(as_is)]
    if stride > 1:
        cautions.append(f"Of so many games, one in {stride:,} was scored.")
    everything = _without_repeats(everything)
    trials = _under(protocol, everything, chief, cautions)
    if next(iter(loaded)) not in trials.comparable().chances:
        raise InputError("The report's models need evals, and most of these games have none.")
    cautions += _cautions(trials, models_first, protocol)
    tables = _score_tables(trials, [p for p in chief if p in trials.moments["ply"].unique()], seed)
    tables["known"] = questions.known_table(tally)
    tables["thresholds"] = questions.thresholds_table(
        tables["known"], sorted(accuracies or ACCURACIES)
    )
    tables["comebacks"] = questions.comeback_table(everything.moments)
    if protocol == "paper":
        tables["filters"] = questions.filters_table(
            everything[everything.moments["ply"].isin(chief)]
        )
    tables = {name: table for name, table in tables.items() if len(table)}
    named = [
        s.name + ("" if p == "all" else f" ({p} games)")
        for s, p in zip(sources, parts, strict=True)
    ]
    page = evaluation_page(f"On {listed(named)}.", tables, chief, cautions)
    return Report.write(
        page, tables, out, ["scores", "differences", "gap", "thresholds", "comebacks"]
    )


def _check(
    part: str | None, protocol: str, plies: Sequence[int], accuracies: Sequence[float]
) -> None:
    check_choice("part", part or "all", get_args(DatePart))
    check_choice("protocol", protocol, get_args(Protocol))
    check_count("the number of plies", len(plies), MOST_PLIES)
    for ply in plies:
        check_count("a ply", ply, MAX_PLY)
    if not all(0 < accuracy <= 1 for accuracy in accuracies):
        raise InputError("An accuracy is a share: write it as 0.75 or as 75%.")


def _named(folders: Sequence[PathName]) -> dict[str, ForecastModel]:
    """One model is just "model". Several go by their folders' names."""
    models = [load_model(folder) for folder in folders]
    named = {model.name if len(models) > 1 else "model": model for model in models}
    if len(named) < len(models) or set(named) & set(BASELINES):
        raise InputError("Models go by the names of their folders here. Give each its own.")
    return named


def _without_repeats(trials: Trials) -> Trials:
    """Drop a model's second showing where the games never had what it goes without."""
    has = {
        WITHOUT_EVALS: trials.moments["eval"].notna(),
        WITHOUT_CLOCKS: trials.moments["has_clock"],
    }
    idle = tuple(suffix for suffix, known in has.items() if not known.any())
    return Trials(trials.moments, {n: p for n, p in trials.chances.items() if not n.endswith(idle)})


def _under(protocol: Protocol, trials: Trials, chief: Sequence[int], biases: list[str]) -> Trials:
    moments = trials.moments
    by_paper = (
        moments["is_paper_setting"] & moments["is_paper_length"] & (moments["result"] != DRAW)
    )
    kept = trials[
        by_paper & moments["ply"].isin(chief) if protocol == "paper" else moments["in_play"]
    ]
    if not kept.moments["ply"].isin(chief).any():
        passing = "passes the report's filters" if protocol == "paper" else "is in play"
        raise InputError(
            f"No game that may be scored {passing} at ply {listed(list(map(str, chief)), 'or')}. "
            f"{' '.join(biases)} Give other games, another --part, other --plies or --as-is."
        )
    return kept


def _score_tables(trials: Trials, chief: Sequence[int], seed: int) -> dict[str, pd.DataFrame]:
    clocked = trials[trials.moments["has_clock"]]
    plain = {name: p for name, p in trials.chances.items() if not name.endswith(WITHOUT_CLOCKS)}
    trials = Trials(trials.moments, plain)
    tables = scores.score_groups(scores.by_ply(trials), seed)._asdict()
    for column in ("rating", "speed"):
        grouped = scores.score_groups(scores.by_ply_and(column, trials, chief), seed)
        tables |= {f"by_{column}": grouped.scores, f"differences_by_{column}": grouped.differences}
    clocks = scores.score_groups(scores.by_ply_and("speed", clocked, chief), seed).differences
    if len(clocks):
        tables["clocks"] = clocks[clocks["against"].str.endswith(WITHOUT_CLOCKS)]
    return tables | {
        "confusion": scores.confusion_table(trials, chief),
        "calibration": scores.calibration_table(trials, chief),
    }


def _cautions(trials: Trials, models: Sequence[ForecastModel], protocol: Protocol) -> Iterator[str]:
    games = trials.moments.drop_duplicates("game")
    digests = np.concatenate([model.met_games for model in models])
    by_chance = poisson.isf(0.001, len(games) * len(digests) / 2**32)  # Digests can coincide.
    if (met := games["digest"].isin(digests).sum()) > by_chance:
        yield f"A model was trained or chosen on {met:,} of these games, which flatters it."
    if 0 < (bare := games["eval"].isna().sum()) < len(games):
        yield (
            f"{bare:,} of {len(games):,} games have no evals. Where most games of a group have "
            "them, only those are scored; elsewhere, no forecaster that needs them is."
        )
    if models[0].card.protocol != protocol:
        yield "The baselines were fitted under the other --protocol, which weakens them here."
    if protocol == "paper":
        yield (
            "The report's filters choose games by their future, and score games that are already "
            "over. No live forecast is this accurate. Its two questions are answered without them."
        )
