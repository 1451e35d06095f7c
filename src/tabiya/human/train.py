"""Train a model of people's moves on the training players, and write it with its card."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.decisions.examine import Decisions, examine, prepare_analysis
from tabiya.decisions.sides import SamplingProtocol, sampled_sides, with_moves
from tabiya.engines.analysis import Analyst, open_analyst
from tabiya.games.library.pool_notes import coverage_of, pool_assumptions
from tabiya.games.library.reader import RATED, Library, open_games
from tabiya.human.decision_filter import MOVELENS_DECISIONS
from tabiya.human.fitting.regan import fit_regan
from tabiya.human.model import FORMAT, FittedAnalysis
from tabiya.human.models.blend import BlendComponents
from tabiya.human.models.builtin import NETWORK_FILE, Builtin
from tabiya.human.models.regan import SkillCurve
from tabiya.human.models.think_time import THINK_TIME_FILE
from tabiya.human.pages.training import training_page
from tabiya.human.registry import (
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
from tabiya.training.curves import best_round
from tabiya.training.model_folder import ModelFolder, command_line, folder_for
from tabiya.training.options import TrainingOptions
from tabiya.training.record import began_without
from tabiya.training.schedule import RoundMetrics
from tabiya.training.stream import GameSet

MoveModelKind = Literal["builtin", "blend", "regan"]
Trained = tuple[ModelFolder, dict[str, list[RoundMetrics]]]  # The rounds go by their table's name.

MIN_DECISIONS = 50
LIMITS = (
    "It knows people of a rating in the pools and at the speeds under `coverage`, and no one "
    "person. It was not trained on Chess960 or odds."
)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MoveTraining(Report):
    """A model that was trained. Its table is `rounds`, or `parameters` for Regan's model.

    A "builtin" model also has the rounds of its `think_time` network, if the games have clocks.

    Attributes:
        folder: Where the model is. `load_move_model` takes it.
        card: The model's card, with its data, its command and its `validation` figures.
        rounds: The losses after each round. Regan's model has none.
        cautions: What was assumed of the games' rating pools and time controls.
    """

    main_tables = ("rounds", "parameters", "think_time")
    store_file = CARD_FILE

    folder: Path
    card: dict[str, Any]
    rounds: list[RoundMetrics]
    cautions: list[str]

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
    pool: str | None = None,
    sources: str | None = None,
) -> MoveTraining:
    """Train a model on the training players' moves, and choose it on the validation players'.

    If it is interrupted, the same call goes on from where it stopped.

    Args:
        games: One or more PGN files or libraries.
        out: The folder for the model and its report.
        kind: "builtin" is a small network. "blend" combines other models with the engine's lines,
            and "regan" reads those lines alone. The first two need PyTorch.
        base: The name or folder of the model that a blend builds on, or several names with +
            between them. A blend stays tied to that version of a trained model.
        protocol: How games are drawn. "all" takes any rated game without a bot. "movelens" follows
            MoveLens: slow games of 50 plies or more, one for each player, evenly by rating.
        sample: How many games of each file or library "blend" and "regan" learn from.
        engine: The UCI engine's name, its path, or its command as a list.
        depth: How many plies deep the engine searches.
        rounds: How many rounds a network trains for. By default, it depends on the kind.
        seed: The seed of all random choices.
        device: PyTorch's device, such as "cpu" or "cuda". By default, a GPU if there is one.
        workers: How many processes analyse, or a `Workers`. By default, one for each core.
        cluster: The address of a Dask scheduler, to analyse there.
        encoding: Of PGN files, such as "cp1251". By default UTF-8, or else Windows-1252.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".
        pool: Whose ratings these are, such as "fide" or "chess.com". By default, the tags say.
        sources: Where the games came from and on what terms, in words, for the card.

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
    if kind != "regan":
        require("train")
    paths, base = as_paths(games), absolute_name(base)
    reading = {"encoding": encoding, "time_control": time_control, "pool": pool}
    options: dict[str, Any] = {"kind": kind, "rounds": rounds, **reading}
    with ExitStack() as stack:
        libraries = [stack.enter_context(open_games(path, workers, **reading)) for path in paths]
        stack.enter_context(sole_writer(folder := folder_for(out, FORMAT, kind)))
        data = [
            {"name": p.name, "fingerprint": each.fingerprint()}
            for p, each in zip(paths, libraries, strict=True)
        ]
        identity: dict[str, Any] = {"games": [each["fingerprint"] for each in data]}
        if knows_pools := not began_without("knows_pools", folder / f"{kind}.safetensors"):
            identity |= {"knows_pools": True, "pool": pool, "time_control": time_control}
        run = TrainingOptions(folder, rounds, seed, device, identity)
        if kind == "builtin":
            stored, histories = _builtin(libraries, run, knows_pools)
        else:
            options |= {"base": base if kind == "blend" else None, "protocol": protocol}
            options |= {"sample": sample, "depth": depth}
            # What a stopped run of the first version began with is what it must end with.
            pinned = {} if knows_pools else VERSION_1_NETWORKS
            components = load_components(base, pinned, knows_pools)
            settings = prepare_analysis(engine, depth)
            with open_analyst(settings, workers) as analyst:
                parts = _decisions(libraries, protocol, sample, seed, analyst)
            run = run.also(**options, engine=settings.engine_name)
            stored, histories = (
                (fit_regan(*parts), {}) if kind == "regan" else _blend(components, run, *parts)
            )
            stored.card.update(
                setting=FittedAnalysis.of(settings), decisions=len(parts[0]), base=options["base"]
            )
            options["engine"] = engine
        options |= {"sources": sources, "seed": seed}
        command = command_line(FORMAT.command, (path.name for path in paths), **options)
        card = {"kind": kind, "command": command, "data": data, "depends_on": {}, **stored.card}
        card |= _scope(libraries, knows_pools) | {"sources": sources or ""}
        return _saved(folder, ModelFolder(card, stored.files), histories, libraries)


def _scope(libraries: Sequence[Library], knows_pools: bool) -> dict[str, Any]:
    """Say, for the card, which games a model holds for."""
    coverage = coverage_of((library, RATED) for library in libraries) if knows_pools else []
    pools = [each.model_dump() for each in coverage]
    return {"knows_pools": knows_pools, "coverage": pools, "limits": LIMITS}


def _saved(
    folder: Path,
    model: ModelFolder,
    histories: dict[str, list[RoundMetrics]],
    libraries: Sequence[Library],
) -> MoveTraining:
    model.save(folder, FORMAT)
    tables = {name: pd.DataFrame(history) for name, history in histories.items()}
    return MoveTraining(
        tables=tables or {"parameters": _parameters(model.card)},
        folder=folder,
        card=model.card,
        rounds=histories.get("rounds", []),
        cautions=[each for library in libraries for each in pool_assumptions(library, RATED)],
    ).save(folder)


def _decisions(
    libraries: Sequence[Library],
    protocol: SamplingProtocol,
    sample: int,
    seed: int,
    analyst: Analyst,
) -> list[Decisions]:
    """Draw `sample` games from each library, and analyse its training and validation players."""
    drawn = [(each, sampled_sides(each, protocol, seed)[: 2 * sample]) for each in libraries]
    parts = []
    for part in ("training", "validation"):
        batches = [with_moves(each, sides[sides["part"] == part]) for each, sides in drawn]
        batches = [batch for batch in batches if len(batch)] or batches[:1]
        parts.append(found := examine(pa.concat_batches(batches), analyst, MOVELENS_DECISIONS))
        if len(found) < MIN_DECISIONS:
            raise InputError(
                f"The {part} players have {len(found)} decisions here, and {MIN_DECISIONS} are "
                "the least to work with. Give more games, of more players."
            )
    return parts


def _builtin(libraries: Sequence[Library], run: TrainingOptions, knows_pools: bool) -> Trained:
    from tabiya.human.fitting.builtin import train_builtin
    from tabiya.human.fitting.think_time import TIMED, train_think_time

    game_sets = [GameSet(library, RATED) for library in libraries]
    stored, histories = _with_card(*train_builtin(game_sets, run, knows_pools))
    policy = Builtin(ModelFolder({"knows_pools": knows_pools}, stored.files)).predict
    if not knows_pools or not (trained := train_think_time(libraries, policy, run)):
        return stored, histories
    stored.card["validation"]["think_time_coverage_80"] = best_round(trained[1]).validation_accuracy
    timed = coverage_of((library, TIMED) for library in libraries)
    stored.card["timed_coverage"] = [each.model_dump() for each in timed]
    files = {**stored.files, THINK_TIME_FILE: trained[0]}
    return ModelFolder(stored.card, files), histories | {"think_time": trained[1]}


def _blend(
    components: BlendComponents, run: TrainingOptions, training: Decisions, validation: Decisions
) -> Trained:
    from tabiya.human.fitting.blend import train_blend

    depends_on = digests_of(components.models)
    if components.knows_pools:
        run = run.also(depends_on=depends_on)
    stored, histories = _with_card(*train_blend(training, validation, components, run))
    stored.card["depends_on"] = depends_on
    return stored, histories


def _with_card(network: bytes, history: list[RoundMetrics]) -> Trained:
    best = best_round(history)
    card = {"validation": {"nll": best.validation_loss, "top1": best.validation_accuracy}}
    return ModelFolder(card, {NETWORK_FILE: network}), {"rounds": history}


def _parameters(card: dict[str, Any]) -> pd.DataFrame:
    ratings, tables = np.arange(1000, 2900, 200), []
    for venue, curve in card["curves"].items():
        s, c = SkillCurve(**curve).parameters(ratings)
        tables.append(pd.DataFrame({"rating": ratings, "s": s, "c": c, "venue": venue}))
    return pd.concat(tables, ignore_index=True)
