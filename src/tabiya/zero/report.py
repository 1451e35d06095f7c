"""Measure a training run, and write its report."""

from pathlib import Path

import pandas as pd

from tabiya.report.result import Report
from tabiya.report.tables import Row
from tabiya.runtime.errors import InputError, check_count
from tabiya.runtime.files import PathName, sole_writer
from tabiya.stats.intervals import elo_difference, score_interval, with_interval
from tabiya.stats.rates import Tally
from tabiya.zero.matches import Match, planned_matches, play_matches
from tabiya.zero.page import training_page
from tabiya.zero.run_folder import Record, Round

MAX_MATCH_GAMES, MAX_SIMULATIONS = 10_000, 100_000


def report_zero(
    run: PathName,
    *,
    games: int = 20,
    simulations: int = 16,
    workers: int | None = None,
    cluster: str | None = None,
) -> Report:
    """Play a stopped run's checkpoints against several opponents, and write its report.

    Each match has `games`, with colours alternated, or none if that is 0. It needs no PyTorch.
    """
    check_match_size(games)
    check_count("simulations", simulations, MAX_SIMULATIONS)
    check_count("workers", workers)
    folder = Path(run)
    record = Record.read(folder)
    with sole_writer(folder):
        matches, absences = planned_matches(folder, record, simulations) if games else ([], [])
        points = play_matches(folder, record, matches, games, workers, cluster)
        rows = (_row(record, *each) for each in zip(matches, points, strict=True))
        tables = {"matches": pd.DataFrame(rows)} if matches else {}
        tables["rounds"] = _rounds(record)
        page = training_page(folder, record, tables, simulations, absences)
        return Report.write(page, tables, folder, list(tables))


def check_match_size(games: int) -> None:
    if type(games) is not int or games % 2 or not 0 <= games <= MAX_MATCH_GAMES:
        raise InputError(
            f"a match has an even number of games from 0 to {MAX_MATCH_GAMES:,}, not {games!r}."
        )


def _row(record: Record, match: Match, points: list[float]) -> Row:
    wins, draws, losses = (points.count(each) for each in (1, 0.5, 0))
    tally = Tally.of_results(wins, draws, losses)
    return {
        "round": match.rounds,
        "games_trained": int(record.total("games", match.rounds)),
        "minutes": record.total("seconds", match.rounds) / 60,
        "opponent": match.opponent.name,
        "games": len(points),
        "wins": wins,
        "draws": draws,
        "losses": losses,
        **with_interval("score", score_interval(tally)),
        **with_interval("elo", elo_difference(tally)),
    }


def _rounds(record: Record) -> pd.DataFrame:
    rounds = pd.DataFrame(
        [each.model_dump() for each in record.rounds], columns=[*Round.model_fields]
    )
    rounds.insert(0, "round", rounds.index + 1)
    rounds.insert(1, "games", [each.games for each in record.rounds])
    rounds.insert(1, "minutes", rounds["seconds"].cumsum() / 60)
    return rounds
