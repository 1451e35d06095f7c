"""The analyses that stay valid at any stopping point: a match's SPRT, and adaptive leaders."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tabiya.report.tables import Row
from tabiya.runtime.errors import InputError, suggestion
from tabiya.runtime.parameters import parameter
from tabiya.stats.comparisons.leader import is_within, shown_margin
from tabiya.stats.comparisons.sprt import bounds, games_left, sprt_log_likelihood_ratio
from tabiya.study.analysis import TablesByName, filled
from tabiya.study.analysis.ratings import matches_of
from tabiya.study.data import CellResults, StudyData, points_and_units
from tabiya.study.design.questions import Sprt, Stop
from tabiya.study.sources import RunOrigin


def sequential_tables(run: RunOrigin, data: StudyData) -> TablesByName:
    """Give the table `sprt` or `leaders`, if the run's design has one."""
    if sprt := run.spec.sprt:
        games, llr = list(run.sprt_path.items())[-1]
        return _sprt_table(sprt, run.spec.conditions[0].players, games, llr, run.sprt_verdict)
    if run.spec.allocation != "adaptive":
        return {}
    columns = (family.column(each) for family in data.families for each in family.played())
    return filled(leaders=pd.DataFrame(_leader_row(cells, run.spec.stop) for cells in columns))


def sprt_of_match(cells: Sequence[CellResults], sprt: Sprt, player: str | None) -> TablesByName:
    """Test a match that is already played, on all its whole pairs, for one of its two players."""
    if len(matches := matches_of(cells)) != 1:
        raise InputError(
            f"{parameter('sprt')} tests one match, and these games hold {len(matches)}. "
            "Give the games of two players."
        )
    [(players, own)] = matches.items()
    if player not in (None, *players):
        hint = suggestion(player or "", players)
        raise InputError(f'{parameter("player")}: "{player}" is not in this match. {hint}')
    order = -1 if player == players[1] else 1
    pairs = np.sum([cell.pentanomial() for cell in own], axis=0)[::order].tolist()
    if not sum(pairs):
        raise InputError(f"{parameter('sprt')} needs pairs of games with the colours swapped.")
    llr = sprt_log_likelihood_ratio(pairs, sprt.elo0, sprt.elo1, sprt.scale)
    lower, upper = bounds(sprt.alpha, sprt.beta)
    verdict = "H1" if llr >= upper else "H0" if llr <= lower else "undecided"
    return _sprt_table(sprt, players[::order], round(2 * sum(pairs)), llr, verdict)


def _sprt_table(
    sprt: Sprt, players: Sequence[str], games: int, llr: float, verdict: str
) -> TablesByName:
    lower, upper = bounds(sprt.alpha, sprt.beta)
    state = {"verdict": verdict, "games": games, "llr": llr, "lower": lower, "upper": upper}
    row = state | sprt.model_dump() | {"player": players[0], "opponent": players[1]}
    is_open = verdict == "undecided" and sprt.scale == "normalised"
    row["games_left"] = games_left(llr, sprt.elo0, sprt.elo1, lower, upper) if is_open else np.nan
    return {"sprt": pd.DataFrame([row])}


def _leader_row(cells: list[CellResults], stop: Stop | None) -> Row:
    (won, units), confidence = points_and_units(cells), (stop or Stop()).confidence
    means = np.divide(won, units, out=np.full(len(cells), -1.0), where=units > 0)
    return {
        "family": cells[0].family,
        "condition": cells[0].condition,
        "leader": cells[int(means.argmax())].start,
        "games": sum(cell.games_played for cell in cells),
        "margin": shown_margin(won, units, confidence),
        "confidence": confidence,
        "reached": stop and bool(is_within(won, units, stop.margin, confidence)),
    }
