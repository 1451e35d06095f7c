"""Each side of a game in 16 versions, as rows of features."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tabiya.fairplay.evidence import Evidence
from tabiya.fairplay.features import decision_features, game_features
from tabiya.fairplay.glossary import DECISION_LABELS
from tabiya.fairplay.norms import Norms
from tabiya.fairplay.substitution import Variant, variants
from tabiya.runtime.progress import progress
from tabiya.runtime.seeds import hashed

DECISION_LEVELS = (0, 0.2, 0.4)


class Examples(NamedTuple):
    """Both have the columns strategy, level, game and `is_helped`."""

    games: pd.DataFrame  # `share` is the part of the decisions that was substituted.
    decisions: pd.DataFrame


def substituted_examples(evidence: Evidence, norms: Norms, name: str, seed: int) -> Examples:
    random = np.random.default_rng(hashed(seed, "substitution", name))
    versions, parts = list(variants(evidence, norms.difficulty(evidence), random)), []
    with progress(f"Substituting for the {name}", len(versions), "versions") as advance:
        for variant in versions:
            parts.append(examples_of(evidence, norms, variant))
            advance(1)
    return joined(parts)


def examples_of(evidence: Evidence, norms: Norms, variant: Variant) -> Examples:
    moves = decision_features(evidence, variant.choices, norms)
    label: dict[str, Any] = {"strategy": variant.strategy, "level": variant.level}
    is_helped = pd.Series(variant.choices.columns != evidence.played.columns)
    games = game_features(moves, norms).join(evidence.sides[["player", "game", "speed", "site"]])
    games = games.assign(
        **label, is_helped=variant.level > 0, share=is_helped.groupby(evidence.side).mean()
    )
    decisions = moves[list(DECISION_LABELS)].assign(
        **label, is_helped=is_helped, game=evidence.decisions.of_side("game")
    )
    return Examples(
        games.reset_index(), decisions if variant.level in DECISION_LEVELS else decisions[:0]
    )


def joined(parts: list[Examples]) -> Examples:
    return Examples(*(pd.concat(frames, ignore_index=True) for frames in zip(*parts, strict=True)))
