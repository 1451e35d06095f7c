"""A calibration's card: its games, and the engine, depth and model for which it holds."""

import re
from collections.abc import Iterator
from typing import Self

import pandas as pd
from pydantic import BaseModel

from tabiya.engines.analysis import AnalysisSettings
from tabiya.fairplay.calibration.reference import ReferenceScores
from tabiya.fairplay.scoring.human_models import HumanModels
from tabiya.games.pools import Venue
from tabiya.human.registry import digests_of
from tabiya.runtime.storage import formats
from tabiya.runtime.words import counted, listed
from tabiya.training.model_folder import FolderFormat

FORMAT = FolderFormat(
    formats.CALIBRATION,
    "tabiya fairplay calibrate",
    (
        *("norms.json", "reference.json"),
        *("games.json", "decisions.json"),  # With one pass.
        *("quick.json", "deep.json", "theory.bin", "passes.json"),  # With two.
    ),
)
LIMITS = (
    "A screen, not a verdict. Its reference players are presumed honest. Its false-alarm rate "
    "holds for their speeds and rating pool, with this engine, depth and model."
)
MIN_SHARE = 0.05  # Of the calibration's games, for a speed or a site to count as covered.


class CalibrationCard(BaseModel):
    command: str
    data: str
    sources: str = ""
    passes: int
    engine: str
    depth: int  # Of the first pass.
    model: str
    depends_on: dict[str, str]  # The digest of the model's blend, whose card has its parts'.
    games: int
    players: int
    speeds: dict[str, int]
    sites: dict[str, int]
    tail_check: float
    limits: str = LIMITS

    @classmethod
    def of(
        cls,
        games: pd.DataFrame,
        reference: ReferenceScores,
        settings: AnalysisSettings,
        models: HumanModels,
        passes: int,
        **about: str,
    ) -> Self:
        return cls(
            passes=passes,
            engine=settings.engine_name,
            depth=settings.limit.depth or 0,
            model=models.name,
            depends_on=digests_of([models.blended]),
            games=len(games),
            players=games["player"].nunique(),
            speeds=games["speed"].value_counts().to_dict(),
            sites=games["site"].value_counts().to_dict(),
            tail_check=reference.conformal.tail_check,
            **about,
        )

    def __str__(self) -> str:
        return (
            f"{counted(self.games, 'game')} of {counted(self.players, 'player')}, "
            f"with {self.engine} at depth {self.depth} and the model {self.model}"
        )

    @property
    def covered_speeds(self) -> list[str]:
        return _common(self.speeds)

    @property
    def covered_sites(self) -> list[str]:
        return _common(self.sites)

    @property
    def kind_of_games(self) -> str:
        return f"{listed(self.covered_speeds)}, from {site_names(self.covered_sites)}"

    def differences(
        self, settings: AnalysisSettings, model: str, engine_holds: bool
    ) -> Iterator[str]:
        """Yield a clause on each setting that is not the calibration's."""
        used, depth = settings.engine_name, settings.limit.depth
        versions = {stockfish_version(name) or name for name in (used, self.engine)}
        for what, here, there, is_same in (
            ("engine", used, self.engine, engine_holds or len(versions) == 1),
            ("depth", depth, self.depth, depth == self.depth),
            ("model", model, self.model, model == self.model),
        ):
            if not is_same:
                yield f"The {what} is {here} and the calibration's is {there}"


def stockfish_version(engine: str) -> str | None:
    """Read the version from the name that an engine gives itself, if it is Stockfish.

    >>> stockfish_version("Stockfish 15.1"), stockfish_version("Stockfish 19 WASM")
    ('15.1', '19')
    """
    return match[1] if (match := re.match(r"Stockfish (\d\d(?:\.\d)?)\b", engine)) else None


def site_names(sites: list[str]) -> str:
    names = {
        "unknown": "no known site",
        Venue.BOARD: "play over the board",
        Venue.LICHESS: "Lichess",
    }
    return listed([names.get(site, site) for site in sites])


def _common(counts: dict[str, int]) -> list[str]:
    return [name for name, count in counts.items() if count >= MIN_SHARE * sum(counts.values())]
