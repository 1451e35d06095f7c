"""Fit the model of peers that `tabiya players report` compares with.

python -m scripts.fit_peers GAMES:COUNT... --sources TEXT [--out FILE]
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from tabiya.decisions.sides import sampled_sides, with_moves
from tabiya.decisions.turns import FloatArray
from tabiya.engines.analysis import open_analyst
from tabiya.games.library.pool_notes import coverage_of
from tabiya.games.library.reader import Library
from tabiya.human.model import FittedAnalysis
from tabiya.human.registry import digests_of, load_pinned
from tabiya.players.moves.peers import (
    BASE_MODEL,
    SHIPPED,
    Peers,
    PeersCard,
    slope_terms,
    squashed,
    tilt_features,
)
from tabiya.players.moves.valued_turns import ValuedTurns, prepare_valuing, valued_batches
from tabiya.players.selection import points_of
from tabiya.runtime.parallel.workers import Workers

PARTS = ("validation", "calibration")  # Players whom the base model did not learn from.
GAMES_OF_A_PLAYER = 2
RIDGE = 3.0
LIMITS = "No amateurs on chess.com and no correspondence games. No game from a board has clocks."


def drawn_sides(library: Library, parts: Sequence[str], count: int) -> pd.DataFrame:
    sides = sampled_sides(library, "all", seed=0)
    return sides[sides["part"].isin(parts)].groupby("player").head(GAMES_OF_A_PLAYER)[:count]


def fit_score_weights(batches: list[ValuedTurns]) -> FloatArray:
    """Regress results on evaluations. The rating lead is a covariate, and is then left out."""
    terms = np.vstack([slope_terms(valued.turns) for valued in batches])
    evals = squashed(np.concatenate([valued.best_cp for valued in batches]))
    leads = np.concatenate([np.subtract(*valued.turns.venue_ratings.T) for valued in batches])
    points = np.concatenate([points_of(valued.sides)[valued.turns.game] for valued in batches])

    def log_loss(weights: FloatArray) -> float:
        logits = np.exp(terms @ weights[1:]) * evals + weights[0] * leads.clip(-600, 600) / 400
        return float(np.nanmean(np.logaddexp(0, logits) - points * logits))

    return np.asarray(minimize(log_loss, np.zeros(1 + terms.shape[1])).x[1:])


def fit_tilt_weights(batches: list[ValuedTurns], peers: Peers) -> FloatArray:
    """Fit a conditional logit, which chooses one of each turn's legal moves."""
    features = np.vstack(
        [tilt_features(v, peers.base(v.turns), peers.costs(v)).astype("f4") for v in batches]
    )
    widths = np.concatenate([valued.turns.is_legal.sum(1) for valued in batches])
    starts = np.cumsum(widths) - widths
    played = starts + np.concatenate([valued.played for valued in batches])
    observed, untilted = features[played].sum(0, dtype=float), np.eye(1, features.shape[1])[0]

    def chances_and_loss(weights: FloatArray) -> tuple[FloatArray, float]:
        logits = (features @ weights.astype("f4")).astype(float)
        totals = np.logaddexp.reduceat(logits, starts)
        penalty = RIDGE * np.sum((weights - untilted) ** 2) / 2
        return np.exp(logits - np.repeat(totals, widths)), np.sum(totals - logits[played]) + penalty

    def loss_and_gradient(weights: FloatArray) -> tuple[float, FloatArray]:
        chances, loss = chances_and_loss(weights)
        return loss, chances.astype("f4") @ features - observed + RIDGE * (weights - untilted)

    def hessian(weights: FloatArray) -> FloatArray:
        weighted = chances_and_loss(weights)[0].astype("f4")[:, None] * features
        means = np.add.reduceat(weighted, starts)
        return np.asarray(weighted.T @ features - means.T @ means + RIDGE * np.eye(len(weights)))

    settings = {"jac": True, "hess": hessian, "method": "trust-exact", "options": {"gtol": 1.0}}
    return np.asarray(minimize(loss_and_gradient, untilted, **settings).x)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+", help="a library, and how many player-games to draw")
    parser.add_argument("--sources", required=True, help="the games' origin and terms")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    given = parser.parse_args()
    settings, base = prepare_valuing("stockfish"), load_pinned(BASE_MODEL, {})
    batches, selections = list[ValuedTurns](), []
    with open_analyst(settings, Workers()) as analyst:
        for folder, count in (each.rsplit(":", 1) for each in given.games):
            library = Library.open(folder)
            sides = drawn_sides(library, PARTS, int(count))
            batches += valued_batches(with_moves(library, sides), analyst)
            selections.append((library, f"game IN {sides['game'].tolist()}"))
    card = PeersCard(
        command=f"python -m scripts.fit_peers {' '.join(Path(g).name for g in given.games)}",
        sources=given.sources,
        limits=LIMITS,
        player_games=sum(len(valued.sides) for valued in batches),
        decisions=sum(len(valued.turns) for valued in batches),
        analysis=FittedAnalysis.of(settings),
        depends_on=digests_of([base]),
        coverage=coverage_of(selections),
        score_weights=fit_score_weights(batches).round(4).tolist(),
        tilt_weights=[],
    )
    card.tilt_weights = fit_tilt_weights(batches, Peers(card, base)).round(4).tolist()
    given.out.write_text(card.model_dump_json(indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
