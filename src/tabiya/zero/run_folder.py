"""A training run on disk: its record, its replay buffer and its exported checkpoints."""

import math
from pathlib import Path
from typing import Literal, Self

from pydantic import Field

from tabiya.nets.boards import CHESS, CONNECT_FOUR
from tabiya.nets.store import TRAINED_FILE
from tabiya.play.settings import Settings
from tabiya.play.starts import Opening
from tabiya.runtime.errors import InputError
from tabiya.study.runs.records import RUN_FILE
from tabiya.training.record import damaged_if_unreadable, read_record
from tabiya.zero.recipe import Recipe

Game = Literal["chess", "connect4"]
Unit = Literal["seconds", "games"]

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

    game: Game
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
    goal: dict[Unit, float] = Field({})  # Whichever comes first.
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

    def left(self, unit: Unit) -> float:
        return self.goal.get(unit, math.inf) - self.total(unit)

    @property
    def is_finished(self) -> bool:
        return any(self.left(unit) <= 0 for unit in self.goal)

    def total(self, name: str, rounds: int | None = None) -> float:
        return float(sum(getattr(each, name) for each in self.rounds[:rounds]))


def checkpoint_path(folder: Path, rounds: int) -> Path:
    return folder / "checkpoints" / f"round-{rounds:05}.onnx"


def check_unused(folder: Path) -> None:
    """Refuse a folder in which a new run would overwrite something."""
    trained = [*folder.glob(TRAINED_FILE), *folder.glob("buffer/round-*.npz")]
    if taken := [*trained, *folder.glob(RUN_FILE)]:
        raise InputError(
            f"{folder} holds {taken[0].name}, but no training to go on with. Give another --out."
        )
