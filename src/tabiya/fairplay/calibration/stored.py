"""A calibration, as it is stored: the trees that score a game, and the reference scores."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import BaseModel

from tabiya.engines.analysis import AnalysisSettings
from tabiya.fairplay.calibration.reference import MIN_REGULARS, ReferenceScores
from tabiya.fairplay.scoring.boosted_trees import BoostedTrees
from tabiya.fairplay.scoring.features import decision_features, game_features
from tabiya.fairplay.scoring.human_models import HumanModels
from tabiya.fairplay.scoring.norms import Norms
from tabiya.fairplay.scoring.predicted_decisions import MIN_GAME_DECISIONS, PredictedDecisions
from tabiya.human.registry import digests_of
from tabiya.runtime.errors import InputError
from tabiya.runtime.storage import formats
from tabiya.runtime.storage.outputs import CARD_FILE
from tabiya.runtime.words import counted
from tabiya.stats.prediction.conformal import TAIL_CHECK_LEVEL
from tabiya.training.model_folder import FolderFormat, ModelFolder

FORMAT = FolderFormat(
    formats.CALIBRATION,
    "tabiya fairplay calibrate",
    ("games.json", "decisions.json", "norms.json", "reference.json"),
)
SHIPPED = Path(__file__).parents[1] / "shipped"
SHIPPED_NAME = "lichess-rapid"  # What a user calls the shipped calibrations.
LIMITS = (
    "A screen, not a verdict. Its reference players are presumed honest. Its false-alarm rate "
    "holds for their speeds and rating pool, with this engine, depth and model."
)
_MISMATCH_WARNING = (
    "so the false-alarm rate may not hold. `tabiya fairplay calibrate` can mend that."
)


@dataclass(frozen=True)
class GameScorer:
    norms: Norms
    games: BoostedTrees
    decisions: BoostedTrees

    def score(self, predicted: PredictedDecisions) -> pd.DataFrame:
        """Return the features and the raw score, `margin`, of each side with enough decisions."""
        predicted = predicted.at_least(MIN_GAME_DECISIONS)
        moves = decision_features(predicted, predicted.played, self.norms)
        features = game_features(moves, self.norms)
        about = predicted.sides[["player", "game", "speed", "site"]]
        return features.assign(margin=self.games(features) if len(features) else []).join(about)


class CalibrationCard(BaseModel):
    command: str
    data: str
    engine: str
    depth: int
    model: str
    depends_on: dict[str, str]  # The digest of the model's blend, whose card has its parts'.
    games: int
    players: int
    speeds: dict[str, int]
    sites: dict[str, int]
    tail_check: float
    limits: str = LIMITS


@dataclass(frozen=True)
class Calibration:
    card: CalibrationCard
    scorer: GameScorer
    reference: ReferenceScores

    @classmethod
    def fit(
        cls,
        scorer: GameScorer,
        games: pd.DataFrame,
        settings: AnalysisSettings,
        models: HumanModels,
        **about: str,
    ) -> Self:
        reference = ReferenceScores.fit(games)
        card = CalibrationCard(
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
        return cls(card, scorer, reference)

    def save(self, folder: Path) -> None:
        files = {
            "games.json": self.scorer.games.to_bytes(),
            "decisions.json": self.scorer.decisions.to_bytes(),
        }
        for name, part in (("norms", self.scorer.norms), ("reference", self.reference)):
            files[f"{name}.json"] = json.dumps(asdict(part), separators=(",", ":")).encode()
        ModelFolder(self.card.model_dump(), files).save(folder, FORMAT)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with ModelFolder.reading(folder, FORMAT) as stored:
            norms, reference = (
                json.loads(stored.files[f"{name}.json"]) for name in ("norms", "reference")
            )
            trees = (
                BoostedTrees.from_bytes(stored.files[f"{name}.json"])
                for name in ("games", "decisions")
            )
            return cls(
                CalibrationCard.model_validate(stored.card),
                GameScorer(Norms(**norms), *trees),
                ReferenceScores(**reference),
            )

    @classmethod
    def shipped(cls, model: str, engine: str) -> Self:
        """Choose the shipped one for that model whose Stockfish is nearest."""
        cards = {
            path.parent: json.loads(path.read_bytes()) for path in SHIPPED.glob(f"*/{CARD_FILE}")
        }
        folders = {
            float(stockfish_version(card["engine"]) or 0): folder
            for folder, card in cards.items()
            if card["model"] == model
        }
        if not folders:
            raise InputError(
                f"No calibration for {model} is shipped. Give builtin or maia1, or run `tabiya "
                "fairplay benchmark` with a blend, and give its DIR/calibration."
            )
        version = float(stockfish_version(engine) or max(folders))
        return cls.load(folders[min(sorted(folders), key=lambda each: abs(each - version))])

    def __str__(self) -> str:
        card = self.card
        return (
            f"{counted(card.games, 'game')} of {counted(card.players, 'player')}, "
            f"with {card.engine} at depth {card.depth} and the model {card.model}"
        )

    def weaknesses(self) -> Iterator[str]:
        """Yield cautions on the calibration itself."""
        reference = self.reference
        if reference.regulars < MIN_REGULARS:
            yield (
                f"Fewer than {MIN_REGULARS} players have several games in the calibration, so "
                f"the correlation of one player's games is assumed to be {reference.correlation}."
            )
        if reference.conformal.tail_check < TAIL_CHECK_LEVEL:
            yield (
                "The calibration's highest scores are too few or too uneven for a model of their "
                f"tail, so no p-value will fall below {reference.conformal.least_supported:.2g}, "
                "and a large field may flag nobody."
            )

    def cautions(self, settings: AnalysisSettings, model: str) -> Iterator[str]:
        """Say how these settings differ from the calibration's."""
        card, used = self.card, settings.engine_name
        is_same_engine = (stockfish_version(used) or used) == (
            stockfish_version(card.engine) or card.engine
        )
        for what, here, there, is_same in (
            ("engine", used, card.engine, is_same_engine),
            ("depth", settings.limit.depth, card.depth, settings.limit.depth == card.depth),
            ("model", model, card.model, model == card.model),
        ):
            if not is_same:
                yield f"The {what} is {here} and the calibration's is {there}, {_MISMATCH_WARNING}"


def stockfish_version(engine: str) -> str | None:
    """Read the version from the name that an engine gives itself, if it is Stockfish.

    >>> stockfish_version("Stockfish 15.1"), stockfish_version("Stockfish 19 WASM")
    ('15.1', '19')
    """
    return match[1] if (match := re.match(r"Stockfish (\d\d(?:\.\d)?)\b", engine)) else None
