"""Time a few real games of a study, to say how long all of it would take."""

from collections import Counter
from itertools import cycle, islice
from typing import NamedTuple

from tabiya.play.referee import play_batch
from tabiya.runtime.errors import TabiyaError
from tabiya.runtime.progress import progress
from tabiya.study.design.schedule import Dealer, Slot, cells_of
from tabiya.study.design.spec_file import SpecFile
from tabiya.study.runs.runner import pairing_for, pool_for, prepare_players


class Timing(NamedTuple):
    condition: str
    games: int
    trial_games: int
    seconds_per_game: float
    cpu_seconds: float


class Trial(NamedTuple):
    timings: list[Timing]
    workers: int


def time_trial(file: SpecFile, rounds: int, games: int, workers: int | None) -> Trial:
    """Play `games` under each condition. Their results are not kept, and their seeds not used."""
    spec, players = file.spec, prepare_players(file)
    cells = cells_of(spec)
    dealer, slots = Dealer(spec), dict[int, Slot]()
    for condition in spec.condition_names:
        playable = [cell for cell in cells if cell.condition.name == condition and cell.start.lines]
        units = (
            (cell, range(-n, 1 - n)) for n, cell in enumerate(islice(cycle(playable), games), 1)
        )
        slots |= {slot.number: slot for slot in islice(dealer.deal(1, units), games)}
    batches = ([pairing_for(slot, spec, players)] for slot in slots.values())
    seconds = dict.fromkeys(spec.condition_names, 0.0)
    with progress("Timing", len(slots), "games") as advance, pool_for(players, workers) as pool:
        for finished in pool.as_finished(play_batch, batches):
            for (played,) in finished:
                if played.game is None:
                    fault = played.faults[-1]
                    raise TabiyaError(f'the trial stopped: player "{fault.player}" {fault.message}')
                seconds[slots[played.number].cell.condition.name] += played.game.seconds / games
            advance(len(finished))
    planned: Counter[str] = Counter()
    for cell in cells:
        planned[cell.condition.name] += cell.games_in(rounds)
    threads = max(player.threads for player in players.values())
    timings = [
        Timing(c, planned[c], games, s, planned[c] * s * threads) for c, s in seconds.items()
    ]
    return Trial(timings, pool.size)
