"""Train a model of people's moves on the training players, and write it with its card."""

import json
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from tabiya.decisions.examine import Decisions, examine, prepare_analysis
from tabiya.decisions.sides import SamplingProtocol, sampled_sides, with_moves
from tabiya.decisions.turns import picked
from tabiya.engines.analysis import Analyst, open_analyst
from tabiya.games.library.reader import RATED, Library, open_games
from tabiya.human.decision_filter import MOVELENS_DECISIONS
from tabiya.human.model import FORMAT, FittedAnalysis
from tabiya.human.models.blend import BlendComponents
from tabiya.human.models.builtin import NETWORK_FILE
from tabiya.human.models.projection import Projection
from tabiya.human.models.regan import Regan, SkillCurve, fit_curve, reference_of
from tabiya.human.pages.training import training_page
from tabiya.human.registry import (
    PROJECTION,
    REFERENCE_FILE,
    absolute_name,
    digests_of,
    load_components,
)
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError
from tabiya.runtime.extras import require
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_choice, check_count, takes_numpy_numbers
from tabiya.runtime.storage.files import PathName, as_paths, sole_writer
from tabiya.runtime.storage.formats import VERSION_1_NETWORKS
from tabiya.runtime.storage.outputs import CARD_FILE
from tabiya.stats.prediction.scoring import log_losses
from tabiya.training.curves import best_round
from tabiya.training.model_folder import ModelFolder, command_line, folder_for
from tabiya.training.options import TrainingOptions
from tabiya.training.schedule import RoundMetrics
from tabiya.training.stream import GameSet

MoveModelKind = Literal["builtin", "blend", "regan"]
Trained = tuple[ModelFolder, list[RoundMetrics]]

MIN_DECISIONS = 50
LIMITS = (
    "It knows people of a rating in the pool and at the speeds of its games, and no one person. "
    "It sees no clock, and was not trained on Chess960 or odds."
)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MoveTraining(Report):
    """A model that was trained. Its table is `rounds`, or `parameters` for Regan's model.

    Attributes:
        folder: Where the model is. `load_move_model` takes it.
        card: The model's card, with its data, its command and its `validation` figures.
        rounds: The losses after each round. Regan's model has none.
    """

    main_tables = ("rounds", "parameters")
    store_file = CARD_FILE

    folder: Path
    card: dict[str, Any]
    rounds: list[RoundMetrics]

    def _page(self) -> Page:
        return training_page(self)


@takes_numpy_numbers
def train_moves(
    games: PathName | Iterable[PathName],
    out: PathName,
    *,
    kind: MoveModelKind = defaults.MOVE_MODEL_KIND,
    base: str = defaults.BLEND_BASE,
    protocol: SamplingProtocol = "all",
    sample: int = defaults.SAMPLED_GAMES,
    engine: str | Sequence[str] = defaults.ENGINE,
    depth: int = defaults.ANALYSIS_DEPTH,
    rounds: int | None = None,
    seed: int = 0,
    device: str | None = None,
    workers: int | Workers | None = None,
    cluster: str | None = None,
    encoding: str | None = None,
    time_control: str | None = None,
) -> MoveTraining:
    """Train a model on the training players' moves, and choose it on the validation players'.

    If it is interrupted, the same call goes on from where it stopped.

    Args:
        games: A PGN file or a library. For "builtin", several may be given.
        out: The folder for the model and its report.
        kind: "builtin" is a small network. "blend" combines other models with the engine's lines,
            and "regan" reads those lines alone. The first two need PyTorch.
        base: The name or folder of the model that a blend builds on, or several names with +
            between them. A blend stays tied to that version of a trained model.
        protocol: How games are drawn. "all" takes any rated game without a bot. "movelens" follows
            MoveLens: slow games of 50 plies or more, one for each player, evenly by rating.
        sample: How many games "blend" and "regan" learn from.
        engine: The UCI engine's name, its path, or its command as a list.
        depth: How many plies deep the engine searches.
        rounds: How many rounds a network trains for. By default, it depends on the kind.
        seed: The seed of all random choices.
        device: PyTorch's device, such as "cpu" or "cuda". By default, a GPU if there is one.
        workers: How many processes analyse, or a `Workers`. By default, one for each core.
        cluster: The address of a Dask scheduler, to analyse there.
        encoding: Of PGN files, such as "cp1251". By default UTF-8, or else Windows-1252.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".

    Returns:
        The model's card and its learning curves.

    Example:
        >>> import tabiya
        >>> trained = tabiya.train_moves("library", "my-model")  # doctest: +SKIP
        >>> tabiya.compare_moves("library", models=[trained.folder, "builtin"])  # doctest: +SKIP
    """
    workers = Workers.of(workers, cluster)
    MoveTraining.check_out(out)
    check_choice("kind", kind, get_args(MoveModelKind))
    for name, value in (("sample", sample), ("rounds", rounds)):
        check_count(name, value)
    paths = as_paths(games)
    if kind != "builtin" and len(paths) != 1:
        raise InputError(f"A {kind} model learns from one library. Import the games into one.")
    if kind != "regan":
        require("train")
    base = absolute_name(base)
    options: dict[str, Any] = {"kind": kind, "rounds": rounds}
    options |= {"encoding": encoding, "time_control": time_control}
    depends_on: dict[str, str] = {}
    with ExitStack() as stack:
        libraries = [
            stack.enter_context(open_games(path, workers, encoding, time_control)) for path in paths
        ]
        stack.enter_context(sole_writer(folder := folder_for(out, FORMAT, kind)))
        data = [
            {"name": p.name, "fingerprint": each.fingerprint()}
            for p, each in zip(paths, libraries, strict=True)
        ]
        identity = {"games": [each["fingerprint"] for each in data]}
        if kind == "builtin":
            stored, history = _builtin(
                libraries, TrainingOptions(folder, rounds, seed, device, identity)
            )
        else:
            options |= {
                "base": base if kind == "blend" else None,
                "protocol": protocol,
                "sample": sample,
                "depth": depth,
            }
            components, settings = load_components(base, {}), prepare_analysis(engine, depth)
            depends_on = digests_of(components.models) if kind == "blend" else {}
            # A checkpoint that does not name its `builtin` was made with the first.
            if depends_on and depends_on["builtin"] != VERSION_1_NETWORKS["builtin"]:
                identity["builtin"] = [depends_on["builtin"]]
            sides = sampled_sides(libraries[0], protocol, seed)[: 2 * sample]
            with open_analyst(settings, workers) as analyst:
                parts = [
                    _decisions(libraries[0], sides, part, analyst)
                    for part in ("training", "validation")
                ]
            run = TrainingOptions(
                folder, rounds, seed, device, identity | options | {"engine": settings.engine_name}
            )
            stored, history = _regan(*parts) if kind == "regan" else _blend(components, run, *parts)
            stored.card.update(
                setting=FittedAnalysis.of(settings), decisions=len(parts[0]), base=options["base"]
            )
            options["engine"] = engine
        command = command_line(FORMAT.command, (path.name for path in paths), **options, seed=seed)
        card = {"kind": kind, "command": command, "data": data, **stored.card}
        card |= {"depends_on": depends_on, "limits": LIMITS}
        ModelFolder(card, stored.files).save(folder, FORMAT)
        tables = {"rounds": pd.DataFrame(history)} if history else {"parameters": _parameters(card)}
        return MoveTraining(tables=tables, folder=folder, card=card, rounds=history).save(folder)


def _decisions(library: Library, sides: pd.DataFrame, part: str, analyst: Analyst) -> Decisions:
    decisions = examine(
        with_moves(library, sides[sides["part"] == part]), analyst, MOVELENS_DECISIONS
    )
    if len(decisions) < MIN_DECISIONS:
        raise InputError(
            f"The {part} players have {len(decisions)} decisions here, and {MIN_DECISIONS} are "
            "the least to work with. Give more games, of more players."
        )
    return decisions


def _builtin(libraries: Sequence[Library], run: TrainingOptions) -> Trained:
    from tabiya.human.fitting.datasets import train_builtin

    return _with_card(*train_builtin([GameSet(library, RATED) for library in libraries], run))


def _blend(
    components: BlendComponents, run: TrainingOptions, training: Decisions, validation: Decisions
) -> Trained:
    from tabiya.human.fitting.datasets import train_blend

    return _with_card(*train_blend(training, validation, components, run))


def _with_card(network: bytes, history: list[RoundMetrics]) -> Trained:
    best = best_round(history)
    card = {"validation": {"nll": best.validation_loss, "top1": best.validation_accuracy}}
    return ModelFolder(card, {NETWORK_FILE: network}), history


def _regan(training: Decisions, validation: Decisions) -> Trained:
    # Regan leaves out repetitions, and only their queries carry moves.
    fresh = training[np.array([not query.moves for query in training.queries])]
    curve, reference = fit_curve(fresh.turns, fresh.played), reference_of(fresh.turns)
    card = {"curve": asdict(curve), PROJECTION: Projection.fit(training).weights}
    chances = Regan(curve, reference)(validation.turns)
    card["validation"] = {
        "nll": log_losses(chances, validation.played).mean(),
        "top1": np.mean(picked(validation.turns.analysis.ranks, validation.played) == 1),
    }
    files = {REFERENCE_FILE: json.dumps(reference, separators=(",", ":")).encode()}
    return ModelFolder(card, files), []


def _parameters(card: dict[str, Any]) -> pd.DataFrame:
    ratings = np.arange(1000, 2700, 200)
    sensitivity, consistency = SkillCurve(**card["curve"]).parameters(ratings)
    return pd.DataFrame({"rating": ratings, "s": sensitivity, "c": consistency})
