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
from tabiya.runtime.executor import Pool, open_pool, thread_pool
from tabiya.runtime.files import make_folder, write_bytes
from tabiya.runtime.progress import note, progress
from tabiya.runtime.seeds import hashed
from tabiya.training.checkpoint import load_checkpoint, save_checkpoint
from tabiya.zero.buffer import Buffer
from tabiya.zero.export import export
from tabiya.zero.learner import Learner
from tabiya.zero.run_folder import STATE_FILE, Record, Round, Unit, checkpoint_path
from tabiya.zero.self_play import Harvest, Spell, play_spell

GAMES_AT_ONCE_ON_GPU = 256
THREADS_FOR_CUDA = 2  # One searches while the other waits for the network.
STARTS_FOR_A_SPELL = 256  # A whole book would be slow to send to a worker.


class Training:
    """A run in its folder, of which the caller is the sole writer."""

    def __init__(self, folder: Path, record: Record, workers: int, device: torch.device) -> None:
        self._folder, self.record, design = folder, record, record.design
        self._learner = Learner(design.game_code, record.recipe, design.seed, device)
        self._workers, self._plays_on_gpu = workers, False
        torch.set_num_threads(workers)
        if (folder / STATE_FILE).exists():
            load_checkpoint(folder / STATE_FILE, self._learner.model, self._learner.optimiser)
        self._buffer = Buffer(folder, record)
        self._save()

    def run(self, cluster: str | None = None) -> None:
        """Go on until the record's goal is reached."""
        record, device = self.record, self._learner.device
        gpu = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
        self._plays_on_gpu = device.type != "cpu" and not cluster
        unit: Unit = "games" if "games" in record.goal else "seconds"
        total, shown = math.ceil(record.goal[unit]), int(record.total(unit))
        with self._pool(cluster) as pool:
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
    def _pool(self, cluster: str | None) -> Iterator[Pool]:
        """Start the workers, and let them load their code before the clock runs."""
        tiny = self.record.recipe.model_copy(update={"simulations": 1, "max_plies": 1})
        warm_up = replace(
            self._spells(1)[0],
            recipe=tiny,
            games_at_once=1,
            moves=1,
            seconds_left=math.inf,
            going=(),
        )
        play_spell(warm_up)  # So that one process compiles, and not each of them.
        threads = min(self._workers, THREADS_FOR_CUDA if self._learner.device.type == "cuda" else 1)
        with (
            thread_pool(threads)
            if self._plays_on_gpu
            else open_pool(self._workers, cluster) as pool
        ):
            try:
                list(pool.in_order(play_spell, [warm_up] * pool.size))
                yield pool
            finally:
                self._learner.is_closed = True  # Threads cannot be killed, so this ends them.

    def _round(self, pool: Pool) -> None:
        record, recipe, started = self.record, self.record.recipe, time.perf_counter()
        harvests = list(pool.in_order(play_spell, self._spells(pool.size)))
        facts = _facts(harvests, play_s=time.perf_counter() - started)
        games = [game for harvest in harvests for game in harvest.examples]
        self._buffer.add(games, [harvest.going for harvest in harvests])
        positions, taken = sum(map(len, games)), int(record.total("steps"))
        steps = range(taken, taken + math.ceil(positions * recipe.reuse / recipe.batch))
        if steps:
            random = np.random.default_rng(self._seed("learn"))
            facts |= self._learner.learn(self._buffer.examples, steps, random)._asdict()
        facts |= {
            "positions": positions,
            "steps": len(steps),
            "seconds": time.perf_counter() - started,
        }
        record.rounds.append(Round.model_validate(facts))
        # Strength changes fastest at first, so a checkpoint is kept each time the games double.
        if games and record.total("games") >= 2 * record.total("games", record.checkpoints[-1]):
            record.checkpoints.append(len(record.rounds))
        self._save()

    def _spells(self, workers: int) -> list[Spell]:
        record, recipe = self.record, self.record.recipe
        starts, going = record.design.starts, self._buffer.going
        if len(starts) > STARTS_FOR_A_SPELL:
            starts = Random(self._seed("starts")).sample(starts, STARTS_FOR_A_SPELL)
        if len(going) != workers:
            going = [list(chain(*going))[worker::workers] for worker in range(workers)]
        at_once = GAMES_AT_ONCE_ON_GPU if self._plays_on_gpu else recipe.games_at_once
        spell = Spell(
            evaluator=self._learner if self._plays_on_gpu else Network(self._exported),
            recipe=recipe,
            starts=starts,
            games_at_once=at_once,
            moves=math.ceil(recipe.round_positions / (at_once * workers)),
            seconds_left=record.left("seconds"),
            games_left=record.left("games"),
        )
        return [replace(spell, seed=self._seed(n), going=each) for n, each in enumerate(going)]

    def _seed(self, purpose: str | int) -> int:
        return hashed(self.record.design.seed, len(self.record.rounds), purpose)

    def _save(self) -> None:
        """The state comes after every file that it names, and before any is deleted."""
        folder, record, learner = self._folder, self.record, self._learner
        self._exported, newest = export(learner.model), checkpoint_path(folder, len(record.rounds))
        make_folder(newest.parent)
        write_bytes(newest, self._exported)
        text = record.model_dump_json()
        save_checkpoint(folder / STATE_FILE, learner.model, learner.optimiser, text)
        write_bytes(folder / TRAINED_FILE, self._exported)
        self._buffer.prune()
        kept = {newest, *(checkpoint_path(folder, rounds) for rounds in record.checkpoints)}
        for path in set(newest.parent.glob("round-?????.onnx")) - kept:
            path.unlink()


def _facts(harvests: list[Harvest], play_s: float) -> dict[str, float]:
    return {
        **sum((harvest.endings for harvest in harvests), Counter()),
        "evaluations": sum(harvest.evaluations for harvest in harvests),
        "network_share": sum(harvest.network_s for harvest in harvests) / len(harvests) / play_s,
        "play_s": play_s,
    }
