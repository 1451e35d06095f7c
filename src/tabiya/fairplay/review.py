"""Look at one game, decision by decision."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from tabiya.engines.analysis import analyst
from tabiya.fairplay.evidence import Evidence
from tabiya.fairplay.features import decision_features
from tabiya.fairplay.glossary import DECISION_LABELS, LABELS
from tabiya.fairplay.review_page import review_page
from tabiya.fairplay.roster import Roster
from tabiya.fairplay.screen import MOST_GAMES
from tabiya.fairplay.setup import Setup
from tabiya.games.library import ORDINARY, Library, open_games
from tabiya.games.positions import san_moves
from tabiya.games.typed import choice_cautions, one_game
from tabiya.human.decisions import examine
from tabiya.human.sides import list_sides, with_moves
from tabiya.human.turns import LINES, picked
from tabiya.report.result import Report
from tabiya.runtime.errors import InputError, check_count
from tabiya.runtime.files import PathName

REASONS = 2


def review_game(
    games: PathName,
    out: PathName | None = None,
    *,
    game: int | None = None,
    ratings: PathName | None = None,
    anonymise: bool = False,
    model: str | None = None,
    calibration: PathName | None = None,
    engine: str | Sequence[str] = "stockfish",
    depth: int | None = None,
    workers: int | None = None,
) -> Report:
    """Show both sides of the `game`th game, or else the first, and what is behind their scores."""
    check_count("game", game)
    check_count("workers", workers)
    roster = Roster.read(ratings)
    setup = Setup.prepare(engine, depth, model, calibration)
    with open_games(Path(games), workers) as library:
        sides = _sides(library, game, roster, anonymise)
        rated = with_moves(library, sides.dropna(subset="rating"))
        cautions = choice_cautions(library, game)
    with analyst(setup.method, workers) as running:
        evidence = Evidence.of(examine(rated, running), setup.people)
    scored, examined = setup.score_games(evidence), evidence.decisions.side_frame()
    rounding = {"rating": -2, "opponent_rating": -2} if anonymise else {}
    summary = examined[["player", "is_white", "rating", "decisions"]].round(rounding)
    tables = {
        "sides": summary.join(scored[["score", "p_value", "extrapolated"]]),
        "decisions": _decisions(evidence, setup) if len(evidence) else pd.DataFrame(),
        "features": _features(scored, setup, rounding) if len(scored) else pd.DataFrame(),
    }
    cautions += setup.cautions(examined)
    unrated = sides.loc[sides["rating"].isna(), "player"]
    cautions += [f"{name} has no rating, and so no score." for name in unrated]
    page = review_page(evidence, tables, setup.facts(), cautions)
    return Report.write(page, tables, out, ["decisions", "sides"])


def _sides(library: Library, game: int | None, roster: Roster, anonymise: bool) -> pd.DataFrame:
    """A missing rating may come from the player's other games, as in a screen."""
    [key] = one_game(library, game)["game"].to_pylist()
    listed = list_sides(library, f"{ORDINARY} AND (game = {key} OR {len(library)} <= {MOST_GAMES})")
    own_first = listed.sort_values("game", key=lambda games: games != key, kind="stable")
    if (sides := roster.applied(own_first).query("game == @key")).empty:
        raise InputError(
            "This game is Chess960 or starts from another position, so it cannot be screened."
        )
    if sides["rating"].isna().all():
        raise InputError(
            "Neither player of this game has a rating. Supply them with --ratings CSV."
        )
    colours = sides["is_white"].map({True: "White", False: "Black"})
    return sides.assign(player=colours if anonymise else sides["player"].fillna(colours))


def _decisions(evidence: Evidence, setup: Setup) -> pd.DataFrame:
    scorer = setup.calibration.scorer
    decisions = evidence.decisions
    turns = evidence.decisions.turns
    features = decision_features(evidence, evidence.played, scorer.norms)
    contributions = scorer.decisions.contributions(features).drop(columns="rating")
    sides, names = decisions.sides.to_pylist(), san_moves(decisions.sides).to_pylist()
    return pd.DataFrame(
        {
            "player": decisions.of_side("player"),
            "ply": turns.ply + 1,
            "move": [names[side][ply] for side, ply in zip(evidence.side, turns.ply, strict=True)],
            "engine_rank": features["rank"].where(features["rank"] <= LINES),
            "loss_cp": features["loss"],
            "human_probability": features["probability"],
            "blend_probability": picked(evidence.blend, decisions.played),
            "difficulty": features["difficulty"],
            "seconds": [
                think_time(sides[side], ply)
                for side, ply in zip(evidence.side, turns.ply, strict=True)
            ],
            "resemblance": expit(scorer.decisions(features)),
            "raised_by": [
                "; ".join(
                    DECISION_LABELS[str(name)] for name in row[row > 0].nlargest(REASONS).index
                )
                for _, row in contributions.iterrows()
            ],
        }
    )


def think_time(side: dict[str, Any], ply: int) -> float:
    """Time that was added unseen, as after move 40 or as a gift, leaves it unknown."""
    clocks = side["clocks_s"]
    if not clocks or side["increment_s"] is None or None in (clocks[ply - 2], clocks[ply]):
        return np.nan
    seconds = float(clocks[ply - 2] - clocks[ply] + side["increment_s"])
    return seconds if seconds >= 0 else np.nan


def _features(scored: pd.DataFrame, setup: Setup, rounding: dict[str, int]) -> pd.DataFrame:
    contributions = setup.calibration.scorer.games.contributions(scored)
    scored = scored.round(rounding)
    rows = (
        {
            "player": scored["player"][side],
            "feature": LABELS[str(name)],
            "value": scored[name][side],
            "contribution": share,
        }
        for side in scored.index
        for name, share in contributions.loc[side].sort_values(key=abs, ascending=False).items()
    )
    return pd.DataFrame(rows)
