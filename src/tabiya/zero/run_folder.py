"""A training run on disk: its record, its replay buffer and its exported checkpoints."""

from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field

from tabiya.nets.boards import CHESS, CONNECT_FOUR
from tabiya.nets.store import TRAINED_FILE
from tabiya.play.settings import Settings
from tabiya.play.starts import Opening
from tabiya.runtime.errors import InputError
from tabiya.runtime.files import make_folder, replacing
from tabiya.study.runs.records import RUN_FILE
from tabiya.training.record import damaged_if_unreadable, read_record
from tabiya.zero.examples import Examples, example_type
from tabiya.zero.recipe import Recipe

TRAINING_FORMAT = 1
STATE_FILE = "state.safetensors"


class Round(Settings):
    """One spell of self-play, and the learning that followed. Games count once they end."""

    white: int = 0  # Wins.
    black: int = 0
    drawn: int = 0
    cut: int = 0
    positions: int
    evaluations: int
    network_share: float
    play_s: float
    seconds: float
    steps: int
    policy_loss: float | None = None
    result_loss: float | None = None
    value_loss: float | None = None

    @property
    def games(self) -> int:
        return self.white + self.black + self.drawn + self.cut


class Design(Settings):
    """What a run cannot change once it has begun. Without `starts`, it has random handicaps."""

    game: Literal["chess", "connect4"]
    preset: str
    seed: int
    starts: list[Opening]

    @property
    def game_code(self) -> int:
        return CHESS if self.game == "chess" else CONNECT_FOUR


class Record(Settings):
    format: int = TRAINING_FORMAT
    design: Design
    recipe: Recipe
    machines: list[str] = Field([])
    rounds: list[Round] = Field([])
    checkpoints: list[int] = Field([0])  # The rounds after which they were kept.

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (folder / STATE_FILE).is_file():
            raise InputError(f"{folder}: no training run is here. Give the --out of `zero train`.")
        with damaged_if_unreadable(folder / STATE_FILE):
            return cls.model_validate(
                read_record(folder / STATE_FILE, TRAINING_FORMAT), strict=False
            )

    def total(self, name: str, rounds: int | None = None) -> float:
        return float(sum(getattr(each, name) for each in self.rounds[:rounds]))


def checkpoint_path(folder: Path, rounds: int) -> Path:
    return folder / "checkpoints" / f"round-{rounds:05}.onnx"


def network_path(folder: Path, record: Record, rounds: int) -> Path:
    """Find the network as it was after so many rounds: a checkpoint, or else the newest."""
    return (
        checkpoint_path(folder, rounds) if rounds in record.checkpoints else folder / TRAINED_FILE
    )


def check_unused(folder: Path) -> None:
    """Refuse a folder in which a new run would overwrite something."""
    trained = [*folder.glob(TRAINED_FILE), *folder.glob("buffer/round-*.npz")]
    if taken := [*trained, *folder.glob(RUN_FILE)]:
        raise InputError(
            f"{folder} holds {taken[0].name}, but no training to go on with. Give another --out."
        )


class Buffer:
    """The newest examples. Each round's are a file, which is written before the record names it."""

    def __init__(self, folder: Path, record: Record) -> None:
        self._folder, self._record = folder / "buffer", record
        self.examples = np.zeros(0, example_type(record.design.game_code))
        for number in self._needed():
            with damaged_if_unreadable(self._path(number)), self._path(number).open("rb") as file:
                self._append(np.load(file)["examples"])

    def add(self, examples: Examples) -> None:
        """Keep the examples of the round in progress."""
        make_folder(self._folder)
        path = self._path(len(self._record.rounds) + 1)
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, examples=examples)
        self._append(examples)

    def prune(self) -> None:
        """Delete the files that the saved record no longer needs."""
        for path in set(self._folder.glob("round-*.npz")) - set(map(self._path, self._needed())):
            path.unlink()

    def _append(self, examples: Examples) -> None:
        self.examples = np.concatenate([self.examples, examples])[-self._record.recipe.window :]

    def _needed(self) -> list[int]:
        numbers, room = [], self._record.recipe.window
        for number, each in reversed(list(enumerate(self._record.rounds, 1))):
            if each.positions and room > 0:
                numbers.append(number)
                room -= each.positions
        return numbers[::-1]

    def _path(self, number: int) -> Path:
        return self._folder / f"round-{number:05}.npz"
