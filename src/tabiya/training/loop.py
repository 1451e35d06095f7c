"""The supervised training loop, with a learning-rate schedule, early stopping and resuming.

It works in rounds. A round trains on some thousands of games, validates, and saves a checkpoint.
"""

import copy
import json
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.progress import note, progress
from tabiya.runtime.seeds import seed_from
from tabiya.runtime.storage.formats import CHECKPOINT
from tabiya.training.checkpoint import load_checkpoint, save_checkpoint
from tabiya.training.device import choose_device
from tabiya.training.options import TrainingOptions
from tabiya.training.record import damaged_if_unreadable, read_record
from tabiya.training.schedule import RoundMetrics, Schedule

MAX_GRADIENT_NORM = 1.0

Batch = Mapping[str, NDArray[Any]]
Tensors = dict[str, Tensor]
ModuleT = TypeVar("ModuleT", bound=nn.Module)


class Learnable(nn.Module):
    """A network whose `forward` takes the arrays of a batch that `inputs` names."""

    inputs: tuple[str, ...]
    sequences: tuple[str, ...] = ()

    def scored(self, batch: Tensors) -> tuple[Tensor, Tensor]:
        """Give each example's loss, and whether its likeliest class is correct."""
        raise NotImplementedError

    def output_for(self, batch: Tensors) -> Tensor:
        output: Tensor = self(*(batch[name] for name in self.inputs))
        return output


class Dataset(NamedTuple):
    """The batches to train and validate on. `training` takes the number of a round."""

    training: Callable[[int], Iterable[Batch]]
    validation: Callable[[], Iterable[Batch]]


def seeded(make: Callable[[], ModuleT], seed: int) -> ModuleT:
    """Make a model with seeded weights, and leave PyTorch's global generator as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return make()


def fit(
    name: str, model: Learnable, dataset: Dataset, schedule: Schedule, options: TrainingOptions
) -> list[RoundMetrics]:
    """Train `model`, and leave it on the CPU as it was in its best round on validation."""
    checkpoint, label = options.out / f"{name}.safetensors", f"Training {name}"
    device = choose_device(options.device)
    copies = {kind: copy.deepcopy(model) for kind in ("mean", "best")}
    models = nn.ModuleDict({"latest": model, **copies}).to(device)
    optimiser = torch.optim.AdamW(
        model.parameters(), weight_decay=schedule.weight_decay, fused=True
    )
    settings = {**options.identity, **asdict(schedule), "seed": options.seed}
    identity = json.loads(json.dumps(settings))  # As a checkpoint gives it back.
    rounds: list[RoundMetrics] = []
    if checkpoint.exists():
        rounds = _resumed(checkpoint, identity)
        load_checkpoint(checkpoint, models, optimiser)
        note(f"{label}: going on after round {len(rounds)}.")
    with progress(label, schedule.rounds, "rounds", len(rounds)) as advance:
        while not schedule.is_over(rounds):
            # Each round is seeded, so that a resumed run has the same dropout masks.
            with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
                torch.manual_seed(seed_from(options.seed, "round", len(rounds)))
                rounds.append(_round(model, copies["mean"], optimiser, dataset, schedule, rounds))
            if rounds[-1].validation_loss == min(each.validation_loss for each in rounds):
                copies["best"].load_state_dict(copies["mean"].state_dict())
            record = {"format": CHECKPOINT.version, "identity": identity, "rounds": rounds}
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
    dataset: Dataset,
    schedule: Schedule,
    rounds: list[RoundMetrics],
) -> RoundMetrics:
    number, rate = len(rounds), schedule.rate(rounds)
    started, device, sums = time.monotonic(), next(model.parameters()).device, np.zeros(3)
    optimiser.param_groups[0]["lr"] = rate
    model.train()
    for batch in dataset.training(number):
        losses, is_correct = model.scored(as_tensors(batch, device))
        optimiser.zero_grad()
        torch.autograd.backward(losses.mean())
        nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT_NORM)
        optimiser.step()
        sums += _sums(losses.detach(), is_correct)
    for kept, latest in zip(mean.parameters(), model.parameters(), strict=True):
        kept.data.lerp_(latest.data, schedule.share_of(number))
    loss, accuracy = measure(mean, dataset.validation())
    if not np.isfinite(loss):
        raise TabiyaError(f"Training diverged in round {number + 1}. Try another seed.")
    return RoundMetrics(
        number + 1, int(sums[2]), rate, *_means(sums), loss, accuracy, time.monotonic() - started
    )


def _sums(losses: Tensor, is_correct: Tensor) -> tuple[float, float, int]:
    return float(losses.sum()), float(is_correct.sum()), len(losses)


def _means(sums: NDArray[np.float64]) -> tuple[float, float]:
    return (sums[0] / sums[2], sums[1] / sums[2]) if sums[2] else (np.nan, np.nan)


def _resumed(checkpoint: Path, identity: dict[str, Any]) -> list[RoundMetrics]:
    record = read_record(checkpoint, CHECKPOINT)
    with damaged_if_unreadable(checkpoint):
        before, rounds = record["identity"], [RoundMetrics(*each) for each in record["rounds"]]
    if changed := [name for name in identity if identity[name] != before.get(name)]:
        raise InputError(
            f"{checkpoint.parent} holds a training run with other settings: {', '.join(changed)}. "
            "Give the same ones to resume it, or use another folder."
        )
    return rounds
