"""The rounds of a training run: play, learn, and save all that is needed to go on."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch

from tabiya.nets.network import Network
from tabiya.nets.store import TRAINED_FILE
from tabiya.runtime.executor import local_executor
from tabiya.runtime.files import make_folder, write_bytes
from tabiya.runtime.hardware import hardware
from tabiya.runtime.progress import note, progress
from tabiya.study.design.schedule import hashed
from tabiya.training.checkpoint import best_device, load_checkpoint, save_checkpoint
from tabiya.zero.export import export
from tabiya.zero.learner import Learner
from tabiya.zero.run_folder import STATE_FILE, Buffer, Record, Round, checkpoint_path
from tabiya.zero.self_play import (
    GAMES_AT_ONCE_ON_CPU,
    GAMES_AT_ONCE_ON_GPU,
    Harvest,
    SelfPlayGame,
    Spell,
    play_spell,
)

THREADS_FOR_GPU = 2  # One searches while the other waits for the network.


class Training:
    """A run in its folder, of which the caller is the sole writer."""

    def __init__(self, folder: Path, record: Record, workers: int) -> None:
        self._folder, self.record, design = folder, record, record.design
        self._learner = learner = Learner(
            design.game_code, record.recipe, design.seed, best_device()
        )
        self._on_gpu = learner.device.type != "cpu"
        self._workers = min(workers, THREADS_FOR_GPU) if self._on_gpu else workers
        torch.set_num_threads(workers)
        self._going: list[Sequence[SelfPlayGame]] = [()] * self._workers
        if (folder / STATE_FILE).exists():
            load_checkpoint(folder / STATE_FILE, learner.model, learner.optimiser)
        self._buffer = Buffer(folder, record)
        self._save()

    def run(self, seconds: float, games: float) -> None:
        """Go on until the whole run has lasted so long, or has played so many games."""
        record, device = self.record, self._learner.device
        name, total = ("seconds", seconds) if games == math.inf else ("games", games)
        gpu = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
        machine = hardware() + (f"; {gpu}" if self._on_gpu else "")
        if machine not in record.machines:
            record.machines.append(machine)
        note(f"Training on {machine}.")
        shown = min(round(record.total(name)), math.ceil(total))
        with (
            progress("Training", math.ceil(total), name, shown) as advance,
            (ThreadPoolExecutor if self._on_gpu else local_executor)(self._workers) as pool,
        ):
            while (left := seconds - record.total("seconds")) > 0 and record.total("games") < games:
                self._round(pool, left)
                done = min(round(record.total(name)), math.ceil(total))
                advance(done - shown)
                shown = done

    def _round(self, pool: Executor, seconds_left: float) -> None:
        record, recipe, started = self.record, self.record.recipe, time.monotonic()
        harvests = list(pool.map(play_spell, self._spells(seconds_left)))
        play_s = time.monotonic() - started
        self._going = [harvest.going for harvest in harvests]
        games = [game for harvest in harvests for game in harvest.examples]
        positions, taken = sum(map(len, games)), int(record.total("steps"))
        steps = range(taken, taken + math.ceil(positions * recipe.reuse / recipe.batch))
        losses = {}
        if games:
            self._buffer.add(np.concatenate(games))
            random = np.random.default_rng(self._seed("learn"))
            losses = self._learner.learn(self._buffer.examples, steps, random)._asdict()
        facts = _facts(harvests) | losses | {"positions": positions, "steps": len(steps)}
        times = {"play_s": play_s, "seconds": time.monotonic() - started}
        record.rounds.append(Round.model_validate(facts | times))
        # Strength changes fastest at first, so a checkpoint is kept each time the games double.
        if games and record.total("games") >= 2 * record.total("games", record.checkpoints[-1]):
            record.checkpoints.append(len(record.rounds))
        self._save()

    def _spells(self, seconds_left: float) -> list[Spell]:
        recipe, starts = self.record.recipe, self.record.design.starts
        evaluator = self._learner if self._on_gpu else Network(self._exported)
        at_once = GAMES_AT_ONCE_ON_GPU if self._on_gpu else GAMES_AT_ONCE_ON_CPU
        moves = math.ceil(recipe.round_positions / (at_once * self._workers))
        return [
            Spell(
                evaluator, recipe, starts, self._seed(worker), at_once, moves, seconds_left, going
            )
            for worker, going in enumerate(self._going)
        ]

    def _seed(self, purpose: str | int) -> int:
        return hashed(self.record.design.seed, len(self.record.rounds), purpose)

    def _save(self) -> None:
        folder, record, learner = self._folder, self.record, self._learner
        self._exported = export(learner.model)
        if record.checkpoints[-1] == len(record.rounds):
            path = checkpoint_path(folder, len(record.rounds))
            make_folder(path.parent)
            write_bytes(path, self._exported)
        text = record.model_dump_json()
        save_checkpoint(folder / STATE_FILE, learner.model, learner.optimiser, text)
        write_bytes(folder / TRAINED_FILE, self._exported)
        self._buffer.prune()


def _facts(harvests: list[Harvest]) -> dict[str, float]:
    return {
        **sum((harvest.endings for harvest in harvests), Counter()),
        "evaluations": sum(harvest.evaluations for harvest in harvests),
        "network_share": sum(h.network_s for h in harvests) / sum(h.seconds for h in harvests),
    }
