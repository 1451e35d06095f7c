"""Maia-3, in batches and with history, through its makers' package."""

import contextlib
import io
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from tabiya.decisions.turns import FloatArray, IntArray, Turns, probabilities_from
from tabiya.human.model import LoadedModel
from tabiya.human.models.prediction_cache import cached_predictions
from tabiya.rules.batches import in_uci_form, move_parts
from tabiya.rules.bitboards import SIDE, SQUARES
from tabiya.rules.colours import BLACK
from tabiya.rules.moves import NO_PROMOTION
from tabiya.rules.position import QUEEN
from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.files import sha256_of

NAMES = ("maia3-5m", "maia3-23m", "maia3-79m")
BOARDS = 8
_FLIP_RANKS = SQUARES - SIDE  # XOR with this mirrors a square's rank.


class Maia3(LoadedModel):
    """`location` is a checkpoint or a folder that holds one. Without it, Hugging Face is asked."""

    chunk_size = 64

    def __init__(self, name: str, location: str = "") -> None:
        if not (find_spec("maia3") and find_spec("torch")):
            raise InputError(
                f"{name} needs PyTorch and its makers' package: `pip install torch "
                "huggingface-hub`, and `pip install --no-deps "
                "git+https://github.com/CSSLab/maia3`."
            )
        from maia3.uci import parse_args

        self.name, self._settings = name, parse_args(["--model", name])
        self._settings.checkpoint_path = _checkpoint(self._settings.model_spec, location)
        self._network = _loaded(self._settings)
        self._key = f"{name} {sha256_of(self._settings.checkpoint_path)}"

    def predict(self, turns: Turns) -> FloatArray:
        return np.concatenate(
            [cached_predictions(self._key, self._run, c) for c in turns.chunks(self.chunk_size)]
        )

    def _run(self, turns: Turns) -> FloatArray:
        import torch

        inputs = tokens_of(turns), *turns.ratings.T.astype(np.int64)
        with torch.inference_mode():
            logits, *_ = self._network(
                *(torch.tensor(x, device=self._settings.device) for x in inputs)
            )
        chosen = np.take_along_axis(logits.float().cpu().numpy(), actions_of(turns), 1)
        return probabilities_from(chosen[turns.is_legal], turns.is_legal)


def tokens_of(turns: Turns) -> FloatArray:
    """Give 8 boards, oldest first, each from its own side to move. (turns, 64, 97)"""
    ages = np.minimum(np.arange(BOARDS)[::-1], turns.ply[:, None])
    boards = turns.games.positions[turns.rows[:, None] - ages]
    is_black = (boards["turn"] == BLACK)[..., None]
    colours = np.where(is_black, boards["colours"], boards["colours"][..., ::-1])
    planes = (colours[..., None] & boards["pieces"][..., None, :]).reshape(len(turns), BOARDS, -1)
    planes = np.where(is_black, planes.byteswap(), planes).reshape(len(turns), 1, -1)
    tokens = planes >> np.arange(SQUARES)[:, None] & 1
    return np.pad(tokens, [(0, 0), (0, 0), (0, 1)]).astype(np.float32)  # The last is a think time.


def actions_of(turns: Turns) -> IntArray:
    """Find each legal move among the 4,352 logits, where a castling king moves two squares."""
    positions = turns.positions
    origin, target, promotion = move_parts(np.maximum(in_uci_form(positions, turns.legal), 0))
    flip = _FLIP_RANKS * (positions["turn"] == BLACK)[:, None]
    promoting = SQUARES**2 + 4 * (origin % SIDE * SIDE + target % SIDE) + QUEEN - promotion
    plain = (origin ^ flip) * SQUARES + (target ^ flip)
    return np.asarray(np.where(promotion == NO_PROMOTION, plain, promoting))


def _checkpoint(spec: Any, location: str) -> Path:
    from maia3.model_registry import ModelResolutionError, resolve_checkpoint_path

    if location:
        path = Path(location).expanduser()
        path = path / spec.checkpoint_filename if path.is_dir() else path
        if not path.is_file():
            raise InputError(f"{path}: there is no such checkpoint of {spec.name}.")
        return path
    try:
        return Path(resolve_checkpoint_path(spec))
    except ModelResolutionError as error:
        raise InputError(
            f"{spec.checkpoint_filename} could not be downloaded from {spec.url}. "
            f"If you have it in a folder, name the model {spec.name}:FOLDER."
        ) from error


def _loaded(settings: Any) -> Any:
    """Load the network. Its package only warns of missing weights, and would use random ones."""
    from maia3.uci import load_model

    refusal = f"{settings.checkpoint_path}: this is not a whole checkpoint of {settings.model}."
    try:
        with contextlib.redirect_stderr(io.StringIO()) as warnings:
            network = load_model(settings)
    except Exception as error:  # Unpickling a wrong file can raise anything.
        raise InputError(refusal) from error
    if "missing keys" in warnings.getvalue():
        raise InputError(refusal)
    return network
