"""Time a few real games of a study, to say how long all of it would take."""

from collections import Counter
from itertools import cycle, islice
from typing import NamedTuple

import pandas as pd

from tabiya.play.batches import play_games
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.progress import progress
from tabiya.study.design.schedule import ScheduledGame, Scheduler, cells_of
from tabiya.study.design.spec_file import SpecFile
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
    with progress("Timing", len(slots), "games") as advance, pool_for(players, workers) as pool:
        for results in play_games(pairings, pool, advance, "Mend that player.", max_batch=1):
            for condition, played in results:
                seconds[condition] += played.game.seconds / games if played.game else 0
    planned: Counter[str] = Counter()
    for cell in cells:
        planned[cell.condition.name] += cell.games_in(rounds)
    threads = max(player.threads for player in players.values())
    timings = pd.DataFrame(
        {"condition": condition, "games": count, "trial_games": games}
        for condition, count in planned.items()
    )
    timings["seconds_per_game"] = timings["condition"].map(seconds)
    in_all = timings["games"] * timings["seconds_per_game"]
    return Trial(timings.assign(cpu_seconds=in_all * threads), pool.size, in_all.sum() / pool.size)
