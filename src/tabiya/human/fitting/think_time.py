"""Train the network that says how long a person would think."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.decisions.turns import FloatArray, Turns
from tabiya.games.library.reader import RATED, Library
from tabiya.games.splits import DataPart
from tabiya.human.fitting.builtin import turns_of, without_some_clocks
from tabiya.human.fitting.networks import ThinkTimeNetwork
from tabiya.human.models.think_time import think_time_features, time_taken, to_log_time
from tabiya.runtime.progress import progress
from tabiya.training.export import exported
from tabiya.training.loop import Batch, Dataset, fit, seeded
from tabiya.training.options import TrainingOptions
from tabiya.training.schedule import RoundMetrics, Schedule
from tabiya.training.stream import minibatches

BATCH, ROUNDS = 512, 10
GAMES_PER_SPEED = 2000  # From each library, so that the commonest speed does not drown the others.
TURNS_PER_PLAYER = 500  # People's habits differ, and one export may hold thousands of games.
MIN_TIMES = 200  # Of training players, and of validation players.
TIMED = f"{RATED} AND clocks_s IS NOT NULL AND base_s IS NOT NULL"


def train_think_time(
    libraries: Sequence[Library], policy: Callable[[Turns], FloatArray], run: TrainingOptions
) -> tuple[bytes, list[RoundMetrics]] | None:
    """Return the ONNX network and each round's metrics, or None if too few moves have times."""
    query = f"""SELECT * EXCLUDE (tags) FROM games WHERE game IN (
        SELECT game FROM games WHERE {TIMED} AND pool_speed != 'correspondence'
        QUALIFY row_number() OVER (PARTITION BY pool, pool_speed ORDER BY md5(game::VARCHAR))
            <= {GAMES_PER_SPEED}
    ) ORDER BY game"""
    if not (batches := [batch for each in libraries if len(batch := each.read(query))]):
        return None
    examples = partial(_examples, pa.concat_batches(batches), policy, run.seed)
    if not (validation := examples("validation")) or not (training := examples("training")):
        return None
    dataset = Dataset(
        lambda number: minibatches(training, BATCH, np.random.default_rng(number)),
        lambda: minibatches(validation, BATCH),
    )
    model = seeded(partial(ThinkTimeNetwork, training["features"].shape[1]), run.seed)
    schedule = Schedule(ROUNDS, 3e-3, patience=ROUNDS, weight_decay=0.1)
    history = fit("think_time", model, dataset, schedule, run)
    return exported(model, next(minibatches(validation, 2))), history


def _examples(
    games: pa.RecordBatch, policy: Callable[[Turns], FloatArray], seed: int, part: DataPart
) -> Batch | None:
    random = np.random.default_rng(seed)
    turns = turns_of(games, part, random)
    white, black = (np.asarray(games[side])[turns.game] for side in ("white", "black"))
    movers = pd.Series(np.where(turns.ply % 2, black, white))
    turns = turns[movers.groupby(movers, dropna=False).cumcount().to_numpy() < TURNS_PER_PLAYER]
    seconds = time_taken(turns, games, random)
    if (is_timed := np.isfinite(seconds)).sum() < MIN_TIMES:
        return None
    turns, parts = without_some_clocks(turns[is_timed], random), []
    with progress(f"Describing {part} players' turns", len(turns), "turns") as advance:
        for chunk in turns.chunks(BATCH):
            parts.append(think_time_features(chunk, policy(chunk)))
            advance(len(chunk))
    log_times = to_log_time(seconds[is_timed, None], turns).astype(np.float32)
    return {"features": np.concatenate(parts), "log_time": log_times}
