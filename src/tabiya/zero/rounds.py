"""The rounds of a training run: play, learn, and save all that is needed to go on."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from random import Random

import numpy as np
import torch

from tabiya.nets.network import Network
from tabiya.nets.store import TRAINED_FILE
from tabiya.runtime.parallel.pool import Pool
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.progress import note, progress
from tabiya.runtime.seeds import seed_from
from tabiya.runtime.storage.files import make_folder, write_bytes
from tabiya.runtime.storage.outputs import TRAINING_RUN_FILE
from tabiya.training.checkpoint import load_checkpoint, save_checkpoint
from tabiya.zero.learning.export import export
from tabiya.zero.learning.learner import Learner
from tabiya.zero.run_folder import Record, Round, Unit, checkpoint_path
from tabiya.zero.self_play.jobs import SelfPlayJob, SelfPlayResult, self_play
from tabiya.zero.self_play.replay_buffer import ReplayBuffer

GAMES_AT_ONCE_ON_GPU = 256
THREADS_FOR_CUDA = 2  # One searches while the other waits for the network.
MAX_STARTS_PER_JOB = 256  # A whole book would be slow to send to a worker.


class Training:
    """A run in its folder, of which the caller is the sole writer."""

    def __init__(
        self, folder: Path, record: Record, workers: Workers, device: torch.device
    ) -> None:
        self._folder, self.record, design = folder, record, record.design
        self._learner = Learner(design.game_code, record.recipe, design.seed, device)
        self._workers, self._plays_on_gpu = workers, False
        torch.set_num_threads(workers.local_count)
        if (folder / TRAINING_RUN_FILE).exists():
            load_checkpoint(
                folder / TRAINING_RUN_FILE, self._learner.model, self._learner.optimiser
            )
        self._buffer = ReplayBuffer(folder, record)
        self._save()

    def run(self) -> None:
        """Go on until the record's goal is reached."""
        record, device = self.record, self._learner.device
        gpu = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
        self._plays_on_gpu = device.type != "cpu" and not self._workers.cluster
        unit: Unit = "games" if "games" in record.goal else "seconds"
        total, shown = math.ceil(record.goal[unit]), int(record.total(unit))
        with self._pool() as pool:
            machine = pool.hardware + (f"; {gpu}" if device.type != "cpu" else "")
            if machine not in record.machines:
                record.machines.append(machine)
            note(f"Training on {machine}.")
            with progress("Training", total, unit, shown) as advance:
                while not record.is_finished:
                    self._round(pool)
                    done = min(round(record.total(unit)), total)
                    advance(done - shown)
                    shown = done

    @contextmanager
    def _pool(self) -> Iterator[Pool]:
        """Start the workers, and let them load their code before any round is timed."""
        tiny = self.record.recipe.model_copy(update={"simulations": 1, "max_plies": 1})
        [job] = self._jobs(1)
        warm_up = SelfPlayJob(job.evaluator, tiny, job.starts, games_at_once=1, moves=1)
        self_play(warm_up)  # So that one process compiles, and not each of them.
        threads = THREADS_FOR_CUDA if self._learner.device.type == "cuda" else 1
        with self._workers.threads(threads) if self._plays_on_gpu else self._workers.pool() as pool:
            try:
                list(pool.in_order(self_play, [warm_up] * pool.size))
                yield pool
            finally:
                self._learner.is_closed = True  # Threads cannot be killed, so this ends them.

    def _round(self, pool: Pool) -> None:
        record, recipe, started = self.record, self.record.recipe, time.perf_counter()
        results = list(pool.in_order(self_play, self._jobs(pool.size)))
        measures = _measures(results, play_s=time.perf_counter() - started)
        games = [game for played in results for game in played.examples]
        self._buffer.add(games, [played.unfinished for played in results])
        positions, taken = sum(map(len, games)), int(record.total("steps"))
        steps = range(taken, taken + math.ceil(positions * recipe.reuse / recipe.batch))
        if steps:
            random = np.random.default_rng(self._seed("learn"))
            measures |= self._learner.learn(self._buffer.examples, steps, random)._asdict()
        seconds = time.perf_counter() - started
        measures |= {"positions": positions, "steps": len(steps), "seconds": seconds}
        record.rounds.append(Round.model_validate(measures))
        # Strength changes fastest at first, so a checkpoint is kept each time the games double.
        if games and record.total("games") >= 2 * record.total("games", record.checkpoints[-1]):
            record.checkpoints.append(len(record.rounds))
        self._save()

    def _jobs(self, workers: int) -> list[SelfPlayJob]:
        record, recipe = self.record, self.record.recipe
        starts, unfinished = record.design.starts, self._buffer.unfinished
        if len(starts) > MAX_STARTS_PER_JOB:
            starts = Random(self._seed("starts")).sample(starts, MAX_STARTS_PER_JOB)
        if len(unfinished) != workers:
            unfinished = [list(chain(*unfinished))[worker::workers] for worker in range(workers)]
        at_once = GAMES_AT_ONCE_ON_GPU if self._plays_on_gpu else recipe.games_at_once
        job = SelfPlayJob(
            evaluator=self._learner if self._plays_on_gpu else Network(self._exported),
            recipe=recipe,
            starts=starts,
            games_at_once=at_once,
            moves=math.ceil(recipe.round_positions / (at_once * workers)),
            seconds_left=record.left("seconds"),
            games_left=record.left("games"),
        )
        return [replace(job, seed=self._seed(n), unfinished=unfinished[n]) for n in range(workers)]

    def _seed(self, purpose: str | int) -> int:
        return seed_from(self.record.design.seed, len(self.record.rounds), purpose)

    def _save(self) -> None:
        """Save the state after every file that it refers to, and before any file is deleted."""
        folder, record, learner = self._folder, self.record, self._learner
        self._exported, newest = export(learner.model), checkpoint_path(folder, len(record.rounds))
        make_folder(newest.parent)
        write_bytes(newest, self._exported)
        text = record.model_dump_json()
        save_checkpoint(folder / TRAINING_RUN_FILE, learner.model, learner.optimiser, text)
        write_bytes(folder / TRAINED_FILE, self._exported)
        self._buffer.prune()
        kept = {newest, *(checkpoint_path(folder, rounds) for rounds in record.checkpoints)}
        for path in set(newest.parent.glob("round-?????.onnx")) - kept:
            path.unlink()


def _measures(results: list[SelfPlayResult], play_s: float) -> dict[str, float]:
    return {
        **sum((played.endings for played in results), Counter()),
        "evaluations": sum(played.evaluations for played in results),
        "network_share": sum(played.network_s for played in results) / len(results) / play_s,
        "play_s": play_s,
    }
