"""Time a few real games of a study, to say how long all of it would take."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import cycle, islice
from typing import NamedTuple

import pandas as pd

from tabiya.play.batches import play_games
from tabiya.runtime.hardware import available_cores
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.progress import progress
from tabiya.study.design.schedule import ScheduledGame, Scheduler, cells_of, games_by_condition
from tabiya.study.design.spec import Spec
from tabiya.study.design.spec_file import SpecFile
from tabiya.study.runs.records import Records
from tabiya.study.runs.runner import pairing_for, players_of, pool_for


class Trial(NamedTuple):
    """How long a study would take: a row for each condition, and in all with so many workers."""

    timings: pd.DataFrame
    workers: int
    wall_seconds: float


def time_trial(file: SpecFile, rounds: int, games: int, workers: Workers) -> Trial:
    """Play and time so many `games` under each condition, and keep none of their results."""
    spec, players = file.spec, players_of(file)
    cells = cells_of(spec)
    scheduler, slots = Scheduler(spec), list[ScheduledGame]()
    for condition in spec.condition_names:
        playable = [cell for cell in cells if cell.condition.name == condition and cell.start.lines]
        # Negative unit numbers give seeds that the study itself will never use.
        units = (
            (cell, range(-n, 1 - n)) for n, cell in enumerate(islice(cycle(playable), games), 1)
        )
        slots += islice(scheduler.shuffled(1, units), games)
    pairings = ((slot.cell.condition.name, pairing_for(slot, spec, players)) for slot in slots)
    seconds = dict.fromkeys(spec.condition_names, 0.0)
    with (
        progress("Timing", len(slots), "games") as advance,
        pool_for(players, spec.rules, workers) as pool,
    ):
        for results in play_games(pairings, pool, advance, "Mend that player.", max_batch=1):
            for condition, played in results:
                seconds[condition] += played.game.seconds / games if played.game else 0
    threads = max(player.threads for player in players.values())
    return _trial(spec, rounds, seconds, dict.fromkeys(seconds, games), threads, pool.size)


def pace_of(records: Records, rounds: int, workers: Workers) -> Trial:
    """Say the same from the games that a run has played."""
    seconds, games = defaultdict[str, float](float), Counter[str]()
    for game in records.games():
        seconds[game.condition] += game.seconds
        games[game.condition] += 1
    means = {condition: seconds[condition] / count for condition, count in games.items()}
    threads = max(
        (int(each.options.get("Threads", 1)) for each in records.engines.values()), default=1
    )
    return _trial(
        records.spec,
        rounds,
        means,
        games,
        threads,
        workers.count or max(1, available_cores() // threads),
    )


def _trial(
    spec: Spec,
    rounds: int,
    seconds: Mapping[str, float],
    timed: Mapping[str, int],
    threads: int,
    workers: int,
) -> Trial:
    timings = pd.DataFrame(games_by_condition(spec, rounds).items(), columns=["condition", "games"])
    timings["trial_games"] = timings["condition"].map(timed)
    timings["seconds_per_game"] = timings["condition"].map(seconds)
    in_all = timings["games"] * timings["seconds_per_game"]
    return Trial(timings.assign(cpu_seconds=in_all * threads), workers, in_all.sum() / workers)
