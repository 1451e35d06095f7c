"""A calibration: the models that score a game, and the reference that gives the score a meaning."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd
from pydantic import BaseModel

from tabiya.engines.analysis import Method
from tabiya.fairplay.evidence import LEAST_DECISIONS, Evidence
from tabiya.fairplay.features import decision_features, game_features
from tabiya.fairplay.norms import Norms
from tabiya.fairplay.reference import LEAST_REGULARS, Reference
from tabiya.fairplay.trees import Trees
from tabiya.runtime.errors import InputError
from tabiya.runtime.words import counted, listed
from tabiya.stats.conformal import TAIL_DOUBT
from tabiya.training.bundle import Bundle, Format

FORMAT = Format("fair-play calibration", 1, "tabiya fairplay calibrate")
SHIPPED = Path(__file__).with_name("shipped")
LIMITS = (
    "A screen, not a verdict. Its reference players are presumed honest. Its false-alarm rate "
    "holds for their speeds and rating pool, with this engine, depth and model."
)
_MEND = "so the false-alarm rate may not hold. `tabiya fairplay calibrate` can mend that."
_LEAST_SHARE = 0.05  # Of the reference, for a speed or a site to count as covered.


@dataclass(frozen=True)
class Scorer:
    norms: Norms
    games: Trees
    decisions: Trees

    def score(self, evidence: Evidence) -> pd.DataFrame:
        """Give the player, game, features and `margin` of each side with enough decisions."""
        evidence = evidence.at_least(LEAST_DECISIONS)
        moves = decision_features(evidence, evidence.played, self.norms)
        features = game_features(moves, self.norms)
        about = evidence.sides[["player", "game", "speed", "site"]]
        return features.assign(margin=self.games(features) if len(features) else []).join(about)


class Card(BaseModel):
    command: str
    data: str
    engine: str
    depth: int
    model: str
    games: int
    players: int
    speeds: dict[str, int]
    sites: dict[str, int]
    tail_check: float
    limits: str = LIMITS


@dataclass(frozen=True)
class Calibration:
    card: Card
    scorer: Scorer
    reference: Reference

    @classmethod
    def fit(cls, scorer: Scorer, games: pd.DataFrame, method: Method, **about: Any) -> Self:
        reference = Reference.fit(games)
        card = Card(
            engine=method.engine_name,
            depth=method.limit.depth or 0,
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
        Bundle(self.card.model_dump(), files).save(folder, FORMAT)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with Bundle.reading(folder, FORMAT) as bundle:
            norms, reference = (
                json.loads(bundle.files[f"{name}.json"]) for name in ("norms", "reference")
            )
            trees = (
                Trees.from_bytes(bundle.files[f"{name}.json"]) for name in ("games", "decisions")
            )
            return cls(
                Card.model_validate(bundle.card),
                Scorer(Norms(**norms), *trees),
                Reference(**reference),
            )

    @classmethod
    def shipped(cls, model: str, engine: str) -> Self:
        """Choose the shipped one for that model whose Stockfish is nearest."""
        folders = {
            float(folder.name.rpartition("-")[2]): folder
            for folder in SHIPPED.iterdir()
            if folder.name.startswith(f"{model}-stockfish-")
        }
        if not folders:
            raise InputError(
                f"No calibration for {model} is shipped. Run `tabiya fairplay benchmark` with that "
                "model, and give its DIR/calibration."
            )
        version = float(stockfish_version(engine) or max(folders))
        return cls.load(folders[min(folders, key=lambda each: abs(each - version))])

    def __str__(self) -> str:
        card = self.card
        return (
            f"{counted(card.games, 'game')} of {counted(card.players, 'player')}, "
            f"with {card.engine} at depth {card.depth} and the model {card.model}"
        )

    def weaknesses(self) -> Iterator[str]:
        reference = self.reference
        if reference.regulars < LEAST_REGULARS:
            yield (
                f"Fewer than {LEAST_REGULARS} players have several games in the calibration, so "
                f"the correlation of one player's games is assumed to be {reference.correlation}."
            )
        if reference.conformal.tail_check < TAIL_DOUBT:
            yield (
                "The calibration's highest scores are too few or too uneven for a model of their "
                f"tail, so no p-value will fall below {reference.conformal.least_supported:.2g}, "
                "and a large field may flag nobody."
            )

    def cautions(self, method: Method, model: str, sides: pd.DataFrame) -> Iterator[str]:
        """Say how these settings and these sides differ from the calibration's."""
        card, used = self.card, method.engine_name
        is_same_engine = (stockfish_version(used) or used) == (
            stockfish_version(card.engine) or card.engine
        )
        for what, here, there, is_same in (
            ("engine", used, card.engine, is_same_engine),
            ("depth", method.limit.depth, card.depth, method.limit.depth == card.depth),
            ("model", model, card.model, model == card.model),
        ):
            if not is_same:
                yield f"The {what} is {here} and the calibration's is {there}, {_MEND}"
        speeds, sites = _covered(card.speeds), _covered(card.sites)
        if len(odd := sides.loc[~sides["speed"].isin(speeds)].drop_duplicates("game")):
            yield (
                f"In {counted(len(odd), 'game')} the speed is "
                f"{listed(sorted(set(odd['speed'])), 'or')} and the calibration's is "
                f"{listed(speeds)}, {_MEND}"
            )
        if count := sides.loc[~sides["site"].isin(sites), "game"].nunique():
            pool = (
                listed([site.title() for site in sites])
                if sites != ["unknown"]
                else "no known site"
            )
            yield (
                f"The calibration's ratings are from {pool}, and those in "
                f"{counted(count, 'game')} seem not to be. Over-the-board ratings are not "
                "Lichess's: they run lower for the same play, which makes a player look strong "
                "for their rating."
            )


def stockfish_version(engine: str) -> str | None:
    """
    >>> stockfish_version("Stockfish 15.1"), stockfish_version("Stockfish 19 WASM")
    ('15.1', '19')
    """
    return match[1] if (match := re.match(r"Stockfish (\d\d(?:\.\d)?)\b", engine)) else None


def _covered(counts: dict[str, int]) -> list[str]:
    return [name for name, count in counts.items() if count >= _LEAST_SHARE * sum(counts.values())]
