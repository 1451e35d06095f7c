"""The loop that learns from games: in rounds, with a falling rate, early stopping and resume."""

import copy
import json
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.progress import note, progress
from tabiya.runtime.seeds import hashed
from tabiya.training.checkpoint import load_checkpoint, save_checkpoint
from tabiya.training.device import choose_device
from tabiya.training.record import damaged_if_unreadable, read_record
from tabiya.training.run import Run
from tabiya.training.schedule import Round, Schedule

CHECKPOINT_FORMAT = 1
MAX_GRADIENT_NORM = 1.0

Batch = Mapping[str, NDArray[Any]]
Tensors = dict[str, Tensor]


class Learnable(nn.Module):
    """A network whose `forward` takes the arrays of a batch that `inputs` names."""

    inputs: tuple[str, ...]
    sequences: tuple[str, ...] = ()

    def scored(self, batch: Tensors) -> tuple[Tensor, Tensor]:
        """Give each example's loss, and whether its likeliest class is right."""
        raise NotImplementedError

    def output_for(self, batch: Tensors) -> Tensor:
        output: Tensor = self(*(batch[name] for name in self.inputs))
        return output


class Course(NamedTuple):
    """What there is to learn from. `training` gives the batches of the round with that number."""

    training: Callable[[int], Iterable[Batch]]
    validation: Callable[[], Iterable[Batch]]


def seeded(make: Callable[[], Learnable], seed: int) -> Learnable:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return make()


def fit(name: str, model: Learnable, course: Course, schedule: Schedule, run: Run) -> list[Round]:
    """Train `model`, and leave it on the CPU as it was in its best round on validation."""
    checkpoint, label = run.out / f"{name}.safetensors", f"Training {name}"
    device = choose_device(run.device)
    copies = {kind: copy.deepcopy(model) for kind in ("mean", "best")}
    models = nn.ModuleDict({"latest": model, **copies}).to(device)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=schedule.weight_decay)
    identity = json.loads(json.dumps({**run.identity, **asdict(schedule), "seed": run.seed}))
    rounds: list[Round] = []
    if checkpoint.exists():
        rounds = _resumed(checkpoint, identity)
        load_checkpoint(checkpoint, models, optimiser)
        note(f"{label}: going on after round {len(rounds)}.")
    with progress(label, schedule.rounds, "rounds", len(rounds)) as advance:
        while not schedule.is_over(rounds):
            # A resumed run drops out the same units.
            with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
                torch.manual_seed(hashed(run.seed, "round", len(rounds)))
                rounds.append(_round(model, copies["mean"], optimiser, course, schedule, rounds))
            if rounds[-1].validation_loss == min(each.validation_loss for each in rounds):
                copies["best"].load_state_dict(copies["mean"].state_dict())
            record = {"format": CHECKPOINT_FORMAT, "identity": identity, "rounds": rounds}
            save_checkpoint(checkpoint, models, optimiser, json.dumps(record))
            advance(1)
    model.load_state_dict(copies["best"].state_dict())
    model.cpu().eval()
    return rounds


def measure(model: Learnable, batches: Iterable[Batch]) -> tuple[float, float]:
    """Give the mean loss and the accuracy."""
    device, sums = next(model.parameters()).device, np.zeros(3)
    model.eval()
    with torch.inference_mode():
        for batch in batches:
            sums += _sums(*model.scored(as_tensors(batch, device)))
    return _means(sums)


def as_tensors(batch: Batch, device: torch.device | None = None) -> Tensors:
    return {name: torch.tensor(values, device=device) for name, values in batch.items()}


def _round(
    model: Learnable,
    mean: Learnable,
    optimiser: torch.optim.Optimizer,
    course: Course,
    schedule: Schedule,
    rounds: list[Round],
) -> Round:
    number, rate = len(rounds), schedule.rate(rounds)
    started, device, sums = time.monotonic(), next(model.parameters()).device, np.zeros(3)
    optimiser.param_groups[0]["lr"] = rate
    model.train()
    for batch in course.training(number):
        losses, right = model.scored(as_tensors(batch, device))
        optimiser.zero_grad()
        torch.autograd.backward(losses.mean())
        nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT_NORM)
        optimiser.step()
        sums += _sums(losses.detach(), right)
    for kept, latest in zip(mean.parameters(), model.parameters(), strict=True):
        kept.data.lerp_(latest.data, schedule.share_of(number))
    loss, accuracy = measure(mean, course.validation())
    if not np.isfinite(loss):
        raise TabiyaError(f"Training diverged in round {number + 1}. Try another seed.")
    return Round(
        number + 1, int(sums[2]), rate, *_means(sums), loss, accuracy, time.monotonic() - started
    )


def _sums(losses: Tensor, right: Tensor) -> tuple[float, float, int]:
    return float(losses.sum()), float(right.sum()), len(losses)


def _means(sums: NDArray[np.float64]) -> tuple[float, float]:
    return (sums[0] / sums[2], sums[1] / sums[2]) if sums[2] else (np.nan, np.nan)


def _resumed(checkpoint: Path, identity: dict[str, Any]) -> list[Round]:
    record = read_record(checkpoint, CHECKPOINT_FORMAT)
    with damaged_if_unreadable(checkpoint):
        before, rounds = record["identity"], [Round(*each) for each in record["rounds"]]
    if changed := [name for name in identity if identity[name] != before.get(name)]:
        raise InputError(
            f"{checkpoint.parent} holds a training run with other settings: {', '.join(changed)}. "
            "Give the same ones to resume it, or use another folder."
        )
    return rounds
