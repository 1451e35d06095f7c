"""Labelled examples: the features of each side, as played and in 15 versions with help."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tabiya.fairplay.scoring.feature_names import DECISION_LABELS
from tabiya.fairplay.scoring.features import decision_features, game_features
from tabiya.fairplay.scoring.norms import Norms
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.fairplay.scoring.substitution import GameVersion, game_versions
from tabiya.runtime.progress import progress
from tabiya.runtime.seeds import seed_from

DECISION_LEVELS = (0, 0.2, 0.4)


class LabelledFeatures(NamedTuple):
    """Both have the columns strategy, level, game and `is_helped`."""

    games: pd.DataFrame  # `share` is the part of the decisions that was substituted.
    decisions: pd.DataFrame


def substituted_examples(
    predicted: PredictedDecisions, norms: Norms, name: str, seed: int
) -> LabelledFeatures:
    random = np.random.default_rng(seed_from(seed, "substitution", name))
    versions, parts = list(game_versions(predicted, norms.difficulty(predicted), random)), []
    with progress(f"Substituting for the {name}", len(versions), "versions") as advance:
        for version in versions:
            parts.append(examples_of(predicted, norms, version))
            advance(1)
    return joined(parts)


def examples_of(
    predicted: PredictedDecisions, norms: Norms, version: GameVersion
) -> LabelledFeatures:
    moves = decision_features(predicted, version.judged, norms)
    label: dict[str, Any] = {"strategy": version.strategy, "level": version.level}
    is_helped = pd.Series(version.judged.columns != predicted.played.columns)
    games = game_features(moves, norms).join(predicted.sides[["player", "game", "speed", "site"]])
    games = games.assign(
        **label, is_helped=version.level > 0, share=is_helped.groupby(predicted.side).mean()
    )
    decisions = moves[list(DECISION_LABELS)].assign(
        **label, is_helped=is_helped, game=predicted.decisions.of_side("game")
    )
    return LabelledFeatures(
        games.reset_index(), decisions if version.level in DECISION_LEVELS else decisions[:0]
    )


def joined(parts: list[LabelledFeatures]) -> LabelledFeatures:
    return LabelledFeatures(
        *(pd.concat(frames, ignore_index=True) for frames in zip(*parts, strict=True))
    )
