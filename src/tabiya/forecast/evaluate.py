"""Score forecast models against the baselines, on games that they have not learnt from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import get_args

import numpy as np
from scipy.stats import poisson

from tabiya.forecast.data.history_library import check_history, history_cautions, open_history
from tabiya.forecast.data.ratings_before import AS_TAGGED, RatingsBefore
from tabiya.forecast.data.splits import DatePart, ProtocolName, open_splits
from tabiya.forecast.evaluation.accuracy import filters_table, known_table, thresholds_table
from tabiya.forecast.evaluation.comebacks import COMEBACK_PLY, comeback_table
from tabiya.forecast.evaluation.predictions import Predictions, predict_snapshots
from tabiya.forecast.evaluation.scores import score_tables
from tabiya.forecast.inputs.history import Histories
from tabiya.forecast.model import ForecastModel, load_forecast_model
from tabiya.forecast.models.baselines import BASELINES
from tabiya.forecast.pages.evaluation import evaluation_page
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.rules.results import DRAW
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import check_choice, check_count, parameter, takes_numpy_numbers
from tabiya.runtime.storage.files import PathName, as_paths
from tabiya.runtime.words import listed

MAIN_PLIES, PAPER_PLIES = (20, 40, 60), (10, 20, 30, 40, 50, 60)
CURVE_PLIES = (10, 20, 30, 40, 50, 60, 80, 100)
ACCURACIES = (0.6, 0.7, 0.75, 0.8, 0.9)
MAX_PLY, MOST_PLIES = 1000, 20

Models = PathName | ForecastModel | Iterable[PathName | ForecastModel]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ForecastEvaluation(Report):
    """What `evaluate_forecast` returns. Its frame is the table `scores`.

    Attributes:
        tables: `scores` by ply and forecaster, their paired `differences` from the baselines,
            `calibration`, `confusion` and more. A table that would be empty is left out.
        parts: The name of each file or library, with the part of it that was scored.
        plies: The plies that the page looks at closely.
        cautions: What limits these scores, in sentences.

    Example:
        >>> import tabiya
        >>> scored = tabiya.evaluate_forecast("games.pgn", plies=[40])  # doctest: +SKIP
        >>> scored.figure("calibration-at-ply-40").savefig("calibration.pdf")  # doctest: +SKIP
    """

    main_tables = ("scores", "differences", "gap", "thresholds", "comebacks", "history")
    other_tables = (
        *("by_rating", "by_speed", "differences_by_rating", "differences_by_speed", "clocks"),
        *("by_pool", "differences_by_pool", "confusion", "calibration", "known", "filters"),
    )

    parts: list[tuple[str, DatePart]]
    plies: list[int]
    cautions: list[str]

    def _page(self) -> Page:
        return evaluation_page(self.tables, self.parts, self.plies, self.cautions)


@takes_numpy_numbers
def evaluate_forecast(
    games: PathName | Iterable[PathName],
    out: PathName | None = None,
    *,
    models: Models = defaults.FORECAST_MODEL,
    part: DatePart | None = None,
    protocol: ProtocolName = "all",
    plies: Sequence[int] = (),
    accuracies: Sequence[float] = (),
    as_is: bool = False,
    seed: int = 0,
    encoding: str | None = None,
    time_control: str | None = None,
    pool: str | None = None,
    history: PathName | None = None,
) -> ForecastEvaluation:
    """Score forecast models against simple baselines, by ply, rating, speed and pool.

    Args:
        games: One or more PGN files or libraries. Finished games with both ratings count.
        out: A folder for the report, if you want one.
        models: One or more folders that `train_forecast` wrote, open models, or "shipped". The
            baselines are those of the first model that was trained under this `protocol`.
        part: "training", "validation", "test" or "all", of each library's split. By
            default a library that a model was trained on gives its test games, and any other all.
        protocol: "all" scores the games that are in play at a ply. "paper" scores those that the
            outcome-prediction paper kept, even if they are over by then.
        plies: The plies to look at closely, where 0 is the start. By default 20, 40 and 60, or
            with "paper" every tenth up to 60.
        accuracies: Shares, for each of which to find the move by which the winner is named that
            often. By default five, from 0.6 to 0.9.
        as_is: Also score games that seem to have been selected by their length or result.
        seed: Seeds the bootstrap.
        encoding: Of PGN files, such as "cp1251". By default UTF-8, or else Windows-1252.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".
        pool: Whose ratings these are, in place of what the tags suggest: "lichess", "chess.com",
            "fide", "fide-before-2024" or "national".
        history: A PGN file or library with the players' games, which may be one of `games`. The
            table `history` then gives what their earlier games gain.

    Returns:
        Log-loss, Brier score, accuracy and calibration, with 95% intervals.

    Example:
        >>> import tabiya
        >>> scores = tabiya.evaluate_forecast("games.pgn", plies=[30]).to_frame()  # doctest: +SKIP
        >>> scores.query("ply == 30")[["forecaster", "log_loss"]]  # doctest: +SKIP
    """
    plies = sorted(set(plies or (PAPER_PLIES if protocol == "paper" else MAIN_PLIES)))
    _check(part, protocol, plies, accuracies)
    ForecastEvaluation.check_out(out, history)
    loaded = _by_name(models)
    reference = min(loaded.values(), key=lambda model: model.card.protocol != protocol)
    check_history(history, loaded.values())
    # Keeping events whole only takes games out of the test part, so it suits every model.
    paths, by_event = as_paths(games), any(each.card.split_by_event for each in loaded.values())
    with open_splits(paths, encoding, time_control, pool, by_event) as splits:
        parts: list[tuple[str, DatePart]] = []
        game_sets, cautions = [], []
        for split in splits:
            is_seen = any(model.was_trained_on(split.fingerprint) for model in loaded.values())
            chosen: DatePart = part or ("test" if is_seen else "all")
            parts.append((split.name, chosen))
            game_sets.append(split.game_set(chosen, as_is=as_is))
            cautions += split.cautions(reference.card.reads_pools, chosen, as_is)
        reads_pools = any(model.card.reads_pools for model in loaded.values())
        ratings = RatingsBefore.of(splits) if reads_pools else AS_TAGGED
        cautions += ratings.cautions()
        opened, histories = zip(paths, (split.library for split in splits), strict=True), None
        with open_history(history, opened, None, encoding, time_control, pool) as past:
            if past is not None:
                chosen_parts = zip(splits, parts, strict=True)
                histories = Histories.joined([s.histories(p, past) for s, (_, p) in chosen_parts])
        curve = sorted({*plies, *CURVE_PLIES, COMEBACK_PLY})
        everything, tally, stride = predict_snapshots(
            game_sets, loaded, reference, curve, histories, ratings
        )
    if stride > 1:
        cautions.append(f"Of so many games, one in {stride:,} was scored.")
    scored = _scored_under(protocol, everything, plies, cautions)
    if next(iter(loaded)) not in scored.comparable().chances:
        raise InputError("The first model needs evals, and most of these games have none.")
    cautions += _cautions(scored, loaded.values(), reference, protocol)
    if histories:
        has_history = scored.snapshots.drop_duplicates("game")["has_history"]
        cautions += history_cautions(has_history.sum(), len(has_history))
    tables = score_tables(scored, plies, seed)
    tables["known"] = known_table(tally)
    tables["thresholds"] = thresholds_table(tables["known"], sorted(accuracies or ACCURACIES))
    tables["comebacks"] = comeback_table(everything.snapshots)
    if protocol == "paper":
        tables["filters"] = filters_table(everything.at(plies))
    tables = {name: table for name, table in tables.items() if len(table)}
    return ForecastEvaluation(tables=tables, parts=parts, plies=plies, cautions=cautions).save(out)


def _check(part: str | None, protocol: str, plies: list[int], accuracies: Sequence[float]) -> None:
    check_choice("part", part or "all", get_args(DatePart))
    check_choice("protocol", protocol, get_args(ProtocolName))
    if len(plies) > MOST_PLIES:
        raise InputError(f"{parameter('plies')} takes up to {MOST_PLIES}, not {len(plies)}.")
    for ply in plies:
        check_count("plies", ply, MAX_PLY, least=0)
    if not all(0 < accuracy <= 1 for accuracy in accuracies):
        raise InputError(f"{parameter('accuracies')} takes shares, such as 0.75 for 75%.")


def _by_name(given: Models) -> dict[str, ForecastModel]:
    """Open the models. A single one is called "model", and several go by their folders' names."""
    given = [given] if isinstance(given, str | PathLike | ForecastModel) else given
    models = list(map(load_forecast_model, given)) or [load_forecast_model()]
    named = {model.name if len(models) > 1 else "model": model for model in models}
    if len(named) < len(models) or set(named) & set(BASELINES):
        raise InputError("Models go by the names of their folders here. Give each its own.")
    return named


def _scored_under(
    protocol: ProtocolName, predictions: Predictions, plies: list[int], cautions: list[str]
) -> Predictions:
    """Keep the snapshots that the protocol scores. If none is left, the `cautions` may say why."""
    if protocol == "paper":
        by_paper = f"is_paper_setting and is_paper_length and result != {DRAW}"
        kept = predictions[predictions.snapshots.eval(by_paper)].at(plies)
        passing = "passes the outcome-prediction paper's filters"
    else:
        kept, passing = predictions[predictions.snapshots["in_play"]], "is in play"
    if not kept.at(plies):
        raise InputError(
            f"No game that may be scored {passing} at ply {listed(list(map(str, plies)), 'or')}. "
            f"{' '.join(cautions)} Give other games, another {parameter('part')}, other "
            f"{parameter('plies')} or {parameter('as_is')}."
        )
    return kept


def _cautions(
    scored: Predictions, models: Iterable[ForecastModel], reference: ForecastModel, protocol: str
) -> Iterator[str]:
    games = scored.snapshots.drop_duplicates("game")
    digests = np.concatenate([model.seen_games for model in models])
    by_chance = poisson.isf(0.001, len(games) * len(digests) / 2**32)  # Digests can collide.
    if (seen := games["digest"].isin(digests).sum()) > by_chance:
        yield f"A model was trained or chosen on {seen:,} of these games, which flatters it."
    if 0 < (bare := games["eval"].isna().sum()) < len(games):
        yield (
            f"{bare:,} of {len(games):,} games have no evals. Where most games of a group have "
            "them, only those are scored; elsewhere, no forecaster that needs them is."
        )
    if reference.card.protocol != protocol:
        yield f"The baselines are weaker here, being fitted for the other {parameter('protocol')}."
    if protocol == "paper":
        yield (
            "The outcome-prediction paper's filters select games by how they end, and score games "
            "that are already over. No live forecast is this accurate. The move by which the "
            "winner is known, and the comebacks, are found without those filters."
        )
