"""Train a forecast model on any games, and write it with its card and its report."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from tabiya.forecast.data.ratings_before import AS_TAGGED, RatingsBefore
from tabiya.forecast.data.splits import FIRST_PAPER_FILTER, PAPER_FILTER, ProtocolName, open_splits
from tabiya.forecast.inputs.snapshots import snapshots_of
from tabiya.forecast.inputs.timelines import Timelines
from tabiya.forecast.model import FORMAT, load_forecast_model, stored_files
from tabiya.forecast.models.baselines import FITTED_PLIES, fit_baselines
from tabiya.forecast.models.card import Coverage, ForecastCard, ModelKind, TrainingLibrary
from tabiya.forecast.models.feedforward import FORECASTER_FILE, JUDGE_FILE
from tabiya.forecast.models.recurrent import NETWORK_FILE
from tabiya.forecast.pages.training import training_page
from tabiya.forecast.prediction.coverage import known_venues
from tabiya.games.library.pool_notes import coverage_of
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError
from tabiya.runtime.extras import require
from tabiya.runtime.parameters import check_choice, check_count, parameter, takes_numpy_numbers
from tabiya.runtime.storage.files import PathName, sole_writer
from tabiya.runtime.storage.outputs import CARD_FILE
from tabiya.training.curves import best_round
from tabiya.training.model_folder import ModelFolder, command_line, folder_for
from tabiya.training.options import TrainingOptions
from tabiya.training.record import began_without
from tabiya.training.schedule import RoundMetrics
from tabiya.training.stream import GameStream

PAPER_HORIZONS = {"cnn-rnn": 10, "rnn": 30}
MAX_HORIZON = 200
SAMPLING_PLY = 40  # Where `compare_sampling` chooses games, and scores them.
SURVEY_ROUNDS = 12  # The baselines and the card's ranges come from so many rounds of games.
LIMITS = (
    "It knows nothing of the players but their ratings, and their earlier games if it is given "
    "them. It is calibrated for games like those it was trained on; Chess960, odds and the pools, "
    "speeds and ratings that its coverage does not list lie outside them."
)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ForecastTraining(Report):
    """What `train_forecast` returns. Its frame has a row for each round of training.

    Attributes:
        tables: The rounds of each network that was trained (`forecaster` and `judge`, or
            `network`), and `sampling` if that comparison was asked for.
        folder: The model's folder, which `load_forecast_model` opens.
        card: The model card, with the `data`, the `command` and the `validation` figures.
        histories: The rounds of each network as objects, in the order of training.
        cautions: Which games were left out or seem selected by how they end, in sentences.

    Example:
        >>> import tabiya
        >>> trained = tabiya.train_forecast("games.pgn", "model")  # doctest: +SKIP
        >>> trained.card.validation["loss"], trained.figure("the-forecaster-loss")  # doctest: +SKIP
    """

    main_tables = ("forecaster", "network", "judge", "sampling")
    store_file = CARD_FILE

    folder: Path
    card: ForecastCard
    histories: dict[str, list[RoundMetrics]]
    cautions: list[str]

    def _page(self) -> Page:
        return training_page(self, SAMPLING_PLY)


@takes_numpy_numbers
def train_forecast(
    games: PathName | Iterable[PathName],
    out: PathName,
    *,
    kind: ModelKind = defaults.FORECAST_KIND,
    protocol: ProtocolName = "all",
    horizon: int | None = None,
    new_judge: bool = False,
    compare_sampling: bool = False,
    rounds: int | None = None,
    seed: int = 0,
    device: str | None = None,
    encoding: str | None = None,
    time_control: str | None = None,
    pool: str | None = None,
    sources: str | None = None,
) -> ForecastTraining:
    """Train a forecast model. This needs PyTorch, and the same call resumes an interrupted run.

    Each library is split by date, with every event kept whole. Its first 70% is trained on, the
    next 10% decides when to stop, and the last 20% is kept for `evaluate_forecast`.

    Args:
        games: One or more PGN files or libraries. Finished games with both ratings count.
        out: The folder for the model and its report.
        kind: "ours", Tabiya's model for every ply, or "cnn-rnn" or "rnn", the two networks of the
            outcome-prediction paper, which need evals.
        protocol: "all", or "paper" for only the games that the outcome-prediction paper kept.
        horizon: The ply at which "cnn-rnn" or "rnn" learns to forecast. By default, 10 or 30.
        new_judge: Also train the judge, the network that estimates an engine's eval from the
            board. This needs games with evals. Without it, the shipped judge is used.
        compare_sampling: Also train on ever more games, chosen at random or by uncertainty.
        rounds: The most rounds to train for. A round is about 8,000 games, then a validation.
        seed: Seeds the first weights and the order of the games.
        device: A PyTorch device. By default a GPU if there is one, or else "cpu".
        encoding: Of PGN files, such as "cp1251". By default UTF-8, or else Windows-1252.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".
        pool: Whose ratings these are, in place of what the tags suggest: "lichess", "chess.com",
            "fide", "fide-before-2024" or "national".
        sources: Where the games came from and on what terms, in words, for the card.

    Returns:
        The model's card and its learning curves.

    Example:
        >>> import tabiya
        >>> trained = tabiya.train_forecast("games.pgn", "model", rounds=10)  # doctest: +SKIP
        >>> tabiya.evaluate_forecast("games.pgn", models=trained.folder)  # doctest: +SKIP
    """
    _check(kind, protocol, horizon, rounds, new_judge=new_judge, compare_sampling=compare_sampling)
    ForecastTraining.check_out(out)
    require("train")
    from tabiya.forecast.fitting import datasets, feedforward, recurrent, uncertainty_sampling

    horizon, by_paper = horizon or PAPER_HORIZONS.get(kind), protocol == "paper"
    paper_filter = FIRST_PAPER_FILTER if kind == "cnn-rnn" else PAPER_FILTER
    where = paper_filter if by_paper else "true"
    # A model that reuses the shipped judge has also seen the games that this judge was trained on.
    shipped = None if new_judge or horizon else load_forecast_model()
    is_older_run = began_without("features", Path(out) / "forecaster.safetensors")
    reads_pools = not (horizon or is_older_run)
    with (
        open_splits(games, encoding, time_control, pool, by_event=not is_older_run) as splits,
        sole_writer(folder := folder_for(out, FORMAT, kind)),
    ):
        identity = {"games": [split.fingerprint for split in splits], "filter": where}
        identity |= {"time_control": time_control} if time_control else {}
        identity |= {"pool": pool} if pool else {}
        options = TrainingOptions(folder, rounds, seed, device, identity)
        ratings = RatingsBefore.of(splits) if reads_pools else AS_TAGGED
        setup, files, histories = datasets.TrainingSetup(splits, where, options, ratings), {}, {}
        if horizon:
            trained = recurrent.train_recurrent(setup, kind, horizon, keeps_finished=by_paper)
            files[NETWORK_FILE], histories["network"] = trained
        else:
            if shipped:
                files[JUDGE_FILE] = shipped.files[JUDGE_FILE]
            else:
                files[JUDGE_FILE], histories["judge"] = feedforward.train_judge(setup)
            trained = feedforward.train_forecaster(setup, files[JUDGE_FILE], reads_pools)
            files[FORECASTER_FILE], histories["forecaster"] = trained

        best, training = best_round(trained[1]), setup.streams()[0]
        snapshots, coverage = _survey(training, ratings, by_paper, reads_pools)
        data = [
            TrainingLibrary(name=split.name, fingerprint=split.fingerprint, training_games=count)
            for split, count in zip(splits, training.games_by_set, strict=True)
        ]
        flags = {"kind": kind, "protocol": protocol, "horizon": horizon, "rounds": rounds}
        reading = {"encoding": encoding, "time_control": time_control, "pool": pool}
        names = [split.name for split in splits]
        card = ForecastCard(
            kind=kind,
            protocol=protocol,
            horizon=horizon,
            feature_set=2 if reads_pools else 1,
            split_by_event=not is_older_run,
            command=command_line(
                FORMAT.command,
                names,
                **flags,
                **reading,
                new_judge=new_judge,
                seed=seed,
                sources=sources,
            ),
            data=data,
            judge_data=shipped.card.judge_data if shipped else data,
            coverage=coverage,
            validation={"loss": best.validation_loss, "accuracy": best.validation_accuracy},
            limits=LIMITS,
            sources=sources or "",
        )
        seen = [split.seen_games() for split in splits] + ([shipped.seen_games] if shipped else [])
        files |= stored_files(fit_baselines(snapshots), np.concatenate(seen))
        ModelFolder(card.model_dump(), files).save(folder, FORMAT)

        tables = {name: pd.DataFrame(history) for name, history in reversed(histories.items())}
        if compare_sampling:
            judge = files[JUDGE_FILE]
            tables["sampling"] = uncertainty_sampling.sampling_table(setup, judge, SAMPLING_PLY)
        cautions = [
            caution for split in splits for caution in split.cautions(card.reads_pools, "training")
        ] + ratings.cautions()
        return ForecastTraining(
            tables=tables, folder=folder, card=card, histories=histories, cautions=cautions
        ).save(folder)


def _check(kind: str, protocol: str, horizon: int | None, rounds: int | None, **ours: bool) -> None:
    """Refuse bad arguments. `ours` holds the switches that only the kind "ours" takes."""
    check_choice("kind", kind, get_args(ModelKind))
    check_choice("protocol", protocol, get_args(ProtocolName))
    check_count("horizon", horizon, MAX_HORIZON)
    check_count("rounds", rounds)
    if kind == "ours" and horizon:
        cure = f"Leave out {parameter('horizon')}, or add {parameter('kind')} rnn."
        raise InputError(f"Tabiya's own model serves every ply. {cure}")
    if kind != "ours" and (given := [parameter(name) for name in ours if ours[name]]):
        raise InputError(f"{given[0]} is for Tabiya's own model. Leave out {parameter('kind')}.")


def _survey(
    training: GameStream, before: RatingsBefore, keeps_finished: bool, reads_pools: bool
) -> tuple[pd.DataFrame, Coverage]:
    """Sample the training games, for fitting the baselines and for the card's coverage."""
    snapshots, ratings = [], []
    speeds, sites = Counter[str](), Counter[str]()
    for number in range(min(training.rounds_per_pass, SURVEY_ROUNDS)):
        batch = before.applied(training.round(number))
        games = Timelines.of(batch).in_pools() if reads_pools else Timelines.of(batch)
        rows = snapshots_of(batch, games, FITTED_PLIES)
        snapshots.append(rows[rows["in_play"] | keeps_finished])
        ratings.append(games.ratings.ravel())
        speeds.update(filter(None, batch["speed"].to_pylist()))
        sites.update(known_venues(batch).dropna())
    low, high = np.quantile(np.concatenate(ratings), [0.005, 0.995])
    selections = [(each.library, each.where) for each in training.game_sets]
    pools = coverage_of(selections) if reads_pools else []
    coverage = Coverage(ratings=(int(low), int(high)), speeds=speeds, sites=sites, pools=pools)
    return pd.concat(snapshots), coverage
