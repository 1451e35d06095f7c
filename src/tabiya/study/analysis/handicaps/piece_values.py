"""Fit what each piece is worth from many handicaps, and check that on bundles left out.

A bundle is a set of missing pieces, such as B+B+N, on whichever squares they stood.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from tabiya.play.handicaps import POINTS, Handicap
from tabiya.report.tables import Row
from tabiya.rules.colours import ColourName
from tabiya.stats.comparisons.contrasts import Contrast
from tabiya.stats.intervals import ELO_PER_LOGIT, Estimate, Z, with_interval
from tabiya.stats.rates import Rates
from tabiya.stats.regression.jackknife import JackknifeFit, fit_jackknifed
from tabiya.study.analysis import TablesByName
from tabiya.study.analysis.groups import colour_tally
from tabiya.study.data import CellResults, StudyData

MIN_BUNDLES = 20
PIECES = {"pawn": "P", "knight": "N", "bishop": "B", "rook": "R", "queen": "Q"}
_TEXTBOOK = {name: POINTS[letter] for name, letter in PIECES.items()}
_TEMPO: dict[ColourName, float] = {"white": 1, "black": -1}


class PieceValues(NamedTuple):
    """A fit of piece values, and how well it predicts bundles that were left out of it.

    Attributes:
        values: A row for each term of the model, in pawns and in Elo.
        held_out: A row for each bundle, with its score and both predictions of it.
        rms_error: The root mean square error of the fitted values' predictions.
        textbook_rms_error: The same for the values 1, 3, 3, 5 and 9.
        p: The p-value of a paired t test on the two sets of squared errors.
    """

    values: pd.DataFrame
    held_out: pd.DataFrame
    rms_error: float
    textbook_rms_error: float
    p: float

    @property
    def growth_for_pawn(self) -> float | None:
        """The factor on the bundles that would show a pawn's worth, if it seems to have any."""
        pawn = self.values.set_index("term").loc["pawn"]
        worth = Contrast(
            np.array([pawn["elo"]]), np.array([(pawn["elo_high"] - pawn["elo"]) / Z]) ** 2
        )
        return float(worth.growth_needed[0]) if worth.value[0] > 0 else None


# By family and condition. A fit is None where the games cannot identify the values.
PieceValueFits = dict[tuple[str, str], PieceValues | None]


def piece_value_fits(data: StudyData) -> PieceValueFits:
    """Fit piece values wherever a family has enough different bundles under a condition."""
    return {
        (family.name, condition): fit_piece_values(cells)
        for family in data.families
        for condition, cells in family.played().items()
        if len(_bundles_of(cells)) >= MIN_BUNDLES
    }


def piece_value_tables(fits: PieceValueFits) -> TablesByName:
    if not (made := {key: fit for key, fit in fits.items() if fit}):
        return {}
    keys = ["family", "condition"]
    values = pd.concat({key: fit.values for key, fit in made.items()}, names=[*keys, None])
    held_out = pd.concat({key: fit.held_out for key, fit in made.items()}, names=[*keys, None])
    return {"piece_values": values.reset_index(keys), "held_out": held_out.reset_index(keys)}


def _bundles_of(cells: Sequence[CellResults]) -> dict[str, tuple[Handicap, list[CellResults]]]:
    """Group the cells by their bundle's name."""
    bundles: dict[str, tuple[Handicap, list[CellResults]]] = {}
    for cell in cells:
        if cell.handicap:
            bundles.setdefault(cell.handicap.name, (cell.handicap, []))[1].append(cell)
    return bundles


def fit_piece_values(cells: Sequence[CellResults]) -> PieceValues | None:
    """Model the log odds of the score as a sum over the material. None if the games cannot tell."""
    bundles = _bundles_of(cells)
    rows = pd.DataFrame(_rows(bundles))
    rates = Rates(rows.pop("score").to_numpy(), rows.pop("games").to_numpy())
    groups = pd.factorize(rows.pop("bundle"))[0]
    # A constant takes up any gap between the players, or the first move if it never changes sides.
    design = rows.loc[:, rows.nunique() > 1].assign(constant=1.0)
    pieces = design.columns.intersection(list(PIECES))
    textbook = design.drop(columns=[*pieces, "bishop pair"], errors="ignore")
    textbook["points"] = design[pieces] @ pd.Series(_TEXTBOOK)[pieces]
    fit, rival = (fit_jackknifed(rates, each.to_numpy(), groups) for each in (design, textbook))
    if fit is None or rival is None or "pawn" not in design:
        return None

    def by_bundle(means: np.ndarray) -> np.ndarray:
        return np.bincount(groups, means * rates.size) / np.bincount(groups, rates.size)

    held_out = {
        "bundle": list(bundles),
        "games": [sum(cell.games for cell in members) for _, members in bundles.values()],
        "score": by_bundle(rates.mean),
        "predicted": by_bundle(fit.held_out),
        "predicted_by_textbook": by_bundle(rival.held_out),
    }
    values = pd.DataFrame(_values(fit, list(design.columns[:-1])))
    if not all(cell.colours_are_alike for cell in cells):  # The term is confounded.
        values = values[values["term"] != "first move"]
    errors = [(by_bundle(each.held_out) - by_bundle(rates.mean)) ** 2 for each in (fit, rival)]
    rms, textbook_rms = np.sqrt(np.mean(errors, axis=1))
    p = float(stats.ttest_rel(errors[0], errors[1]).pvalue)
    return PieceValues(values, pd.DataFrame(held_out), rms, textbook_rms, p)


def _rows(bundles: dict[str, tuple[Handicap, list[CellResults]]]) -> Iterator[Row]:
    for name, (handicap, cells) in bundles.items():
        own, other = handicap.own.pieces, handicap.other.pieces
        leads = {piece: float(other[letter] - own[letter]) for piece, letter in PIECES.items()}
        leads["bishop pair"] = float(bool(other["B"]) - bool(own["B"]))
        for side, tempo in _TEMPO.items():
            if (results := colour_tally(cells, side)).games:
                sizes = {"score": results.mean, "games": results.games}
                yield {"bundle": name, **leads, "first move": tempo, **sizes}


def _values(fit: JackknifeFit, terms: list[str]) -> Iterator[Row]:
    pawn = terms.index("pawn")
    for index, term in enumerate(terms):
        pawns = Estimate(1, 1, 1) if index == pawn else fit.ratio(index, pawn)
        elo = Estimate(*(ELO_PER_LOGIT * end for end in fit.estimate(index)))
        estimates = with_interval("pawns", pawns) | with_interval("elo", elo)
        yield {"term": term, **estimates, "textbook": _TEXTBOOK.get(term)}
