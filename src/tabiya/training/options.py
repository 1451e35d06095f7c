"""What the user chose for a training run, whatever is trained."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class TrainingOptions:
    """`identity` holds the games and settings that a resumed run must share."""

    out: Path
    rounds: int | None
    seed: int
    device: str | None
    identity: Mapping[str, Any]

    def also(self, **identity: Any) -> Self:
        """Return a copy with more settings in its `identity`."""
        return replace(self, identity={**self.identity, **identity})
