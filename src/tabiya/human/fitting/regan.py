"""Fit Regan's model to each venue, and with it convert each venue's ratings to Lichess's."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy.optimize import minimize

from tabiya.decisions.examine import Decisions
from tabiya.decisions.turns import FloatArray, IntArray, Turns, picked
from tabiya.games.pools import Venue
from tabiya.human.models.projection import Projection
from tabiya.human.models.regan import CandidateLosses, Regan, SkillCurve
from tabiya.human.registry import PROJECTION, REFERENCE_FILE
from tabiya.stats.prediction.scoring import log_losses
from tabiya.training.model_folder import ModelFolder

REFERENCE_TURNS = 400
MIN_VENUE_DECISIONS = 2000  # For a curve of its own, beside the main one.


def fit_regan(training: Decisions, validation: Decisions) -> ModelFolder:
    """The main curve and the projection are of the first `Venue` that has enough decisions."""
    venues = training.turns.context.venue_weights(training.turns.ratings[:, 0]).argmax(1)
    by_venue = {venue: training[venues == place] for place, venue in enumerate(Venue)}
    enough = min(MIN_VENUE_DECISIONS, max(map(len, by_venue.values())))
    by_venue = {venue: each for venue, each in by_venue.items() if len(each) >= enough}
    # Regan leaves out repetitions, and only their queries carry moves.
    fresh = {v: each[np.array([not q.moves for q in each.queries])] for v, each in by_venue.items()}
    curves = {venue.value: fit_curve(each.turns, each.played) for venue, each in fresh.items()}
    main = next(iter(by_venue))
    reference = reference_of(fresh[main].turns)
    chances = Regan(curves[main], curves, reference)(validation.turns)
    card = {
        "curve": asdict(curves[main]),
        "curves": {venue: asdict(curve) for venue, curve in curves.items()},
        "to_lichess": {
            venue.value: fit_conversion(curves[main], each.turns, each.played)
            for venue, each in fresh.items()
            if main == Venue.LICHESS != venue
        },
        PROJECTION: Projection.fit(by_venue[main]).weights,
        "validation": {
            "nll": log_losses(chances, validation.played).mean(),
            "top1": np.mean(picked(validation.turns.analysis.ranks, validation.played) == 1),
        },
    }
    return ModelFolder(
        card, {REFERENCE_FILE: json.dumps(reference, separators=(",", ":")).encode()}
    )


def fit_curve(turns: Turns, played: IntArray) -> SkillCurve:
    """Fit by maximum likelihood, starting from Regan's figures for Rybka 3."""
    candidates, ratings = CandidateLosses.of(turns), turns.venue_ratings[:, 0]
    ranks = picked(turns.analysis.ranks, played)
    start = np.array([np.log(0.168), -0.67, np.log(0.436), 0.15, np.log(0.2)])
    bounds = [(-6, 2), (-3, -0.05), (-3, 1), (-1, 1), (-5, 1)]  # Better players are more sensitive.

    def surprisal(numbers: FloatArray) -> float:
        return _surprisal(SkillCurve(*numbers), ratings, candidates, ranks)

    return SkillCurve(*map(float, minimize(surprisal, start, bounds=bounds).x))


def fit_conversion(lichess: SkillCurve, turns: Turns, played: IntArray) -> list[float]:
    """Find the line through these turns' ratings under which Lichess's curve fits them best."""
    candidates, thousands = (
        CandidateLosses.of(turns),
        turns.venue_ratings[:, 0].astype(float) / 1000,
    )
    ranks = picked(turns.analysis.ranks, played)

    def surprisal(line: FloatArray) -> float:
        return _surprisal(lichess, 1000 * (line[0] + line[1] * thousands), candidates, ranks)

    intercept, slope = map(float, minimize(surprisal, np.array([0.0, 1.0])).x)
    return [round(1000 * intercept), round(slope, 3)]


def reference_of(turns: Turns) -> dict[str, Any]:
    """Choose the fixed turns on which intrinsic ratings compare errors."""
    candidates = CandidateLosses.of(
        turns[:: max(len(turns) // REFERENCE_TURNS, 1)][:REFERENCE_TURNS]
    )
    return {"losses": candidates.losses.round(4).tolist(), "counts": candidates.counts.tolist()}


def _surprisal(
    curve: SkillCurve, ratings: FloatArray, candidates: CandidateLosses, ranks: IntArray
) -> float:
    chances = curve.chances(candidates, *curve.parameters(ratings))
    return float(-np.log(picked(chances, ranks - 1)).mean())
