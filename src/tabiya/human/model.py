"""The one interface of all models of people's moves."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from tabiya.engines.analysis import Method
from tabiya.human.turns import Floats, Turns
from tabiya.runtime.progress import progress
from tabiya.training.bundle import Format

FORMAT = Format("move model", 1, "tabiya moves train")
QUIET_BELOW_CHUNKS = 4


class Setting(NamedTuple):
    """The analysis that a model was fitted to. Values mean something else under another."""

    engine: str
    depth: int | None

    @staticmethod
    def of(method: Method) -> "Setting":
        return Setting(method.engine_name, method.limit.depth)

    def __str__(self) -> str:
        return f"{self.engine} at depth {self.depth}"


class MoveModel(ABC):
    name: str
    setting: Setting | None = None  # Set if it reads the engine's lines.
    met: tuple[str, ...] = ()  # The fingerprints of the libraries that it was trained on.
    chunk_size = 512

    @abstractmethod
    def predict(self, turns: Turns) -> Floats:
        """Give each legal move's probability, and 0 after them. (turns, width)"""

    def __call__(self, turns: Turns) -> Floats:
        """Predict any number of turns, with progress if they are many."""
        if len(turns) < QUIET_BELOW_CHUNKS * self.chunk_size:
            return self.predict(turns) if len(turns) else np.zeros(turns.legal.shape)
        parts = []
        with progress(self.name, len(turns), "decisions") as advance:
            for chunk in turns.chunks(self.chunk_size):
                parts.append(self.predict(chunk))
                advance(len(chunk))
        return np.concatenate(parts)

    def cautions(self, method: Method) -> list[str]:
        if self.setting in (None, used := Setting.of(method)):
            return []
        return [f"{self.name} was fitted to {self.setting}, and reads {used} here."]
