"""Play stored games again from their seeds, and compare them move for move."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from tabiya.play.players import Player, prepare_player
from tabiya.play.referee import Played, in_batches, play_batch
from tabiya.runtime.answer import Answer, json_rows
from tabiya.runtime.errors import InputError, check_count
from tabiya.runtime.files import PathName
from tabiya.runtime.progress import note, progress
from tabiya.runtime.words import counted
from tabiya.study.design.schedule import cells_of
from tabiya.study.runs.course import stages
from tabiya.study.runs.records import GameRecord, Records
from tabiya.study.runs.resume import engine_change
from tabiya.study.runs.runner import engine_record, pairing_for, pool_for

MAX_LISTED = 10


class Comparison(NamedTuple):
    game: int
    plies: int
    identical: bool
    difference: str | None


@dataclass(frozen=True, repr=False)
class Replay(Answer):
    """How replayed games compare with their records. Its table has a row for each."""

    _comparisons: list[Comparison]

    @property
    def identical(self) -> bool:
        return all(each.identical for each in self._comparisons)

    def __str__(self) -> str:
        games = counted(len(self._comparisons), "game")
        if self.identical:
            return f"Replayed {games}: identical to the records, move for move."
        differing = [each for each in self._comparisons if not each.identical]
        listed = [f"Game {each.game}: {each.difference}." for each in differing[:MAX_LISTED]]
        return "\n".join([f"Replayed {games}, of which {len(differing):,} differed.", *listed])

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self._comparisons)

    def to_dict(self) -> dict[str, Any]:
        return {"identical": self.identical, "games": json_rows(self.to_frame())}


def replay_study(
    run: PathName,
    games: Iterable[int] = (),
    *,
    all_games: bool = False,
    workers: int | None = None,
) -> Replay:
    """Replay the games with these numbers: by default the first of each cell, or else all."""
    check_count("workers", workers)
    with Records.open(Path(run)) as records:
        numbers, players = _chosen(records, Path(run), set(games), all_games)
        spec = records.spec
        batches = in_batches(
            pairing_for(slot, spec, players)
            for slot in chain.from_iterable(stages(records))
            if slot.number in numbers
        )
        comparisons = []
        with (
            progress("Replaying", len(numbers), "games") as advance,
            pool_for(players, workers) as pool,
        ):
            for finished in pool.as_finished(play_batch, batches):
                comparisons += [_compare(records.game(p.number), p) for p in chain(*finished)]
                advance(sum(map(len, finished)))
    return Replay(sorted(comparisons))


def _chosen(
    records: Records, run: Path, named: set[int], all_games: bool
) -> tuple[set[int], dict[str, Player]]:
    """Give the games to replay and their players. Only a game asked for by number must be."""
    if named:
        wanted: Iterable[GameRecord] = [_stored(records, run, number) for number in named]
    elif all_games:
        wanted = records.games()
    else:
        firsts = (next(records.games(cell.key), None) for cell in cells_of(records.spec))
        wanted = filter(None, firsts)
    seats = {game.number: {game.white, game.black} for game in wanted}
    players = {name: _player(records, run, name) for name in sorted(set().union(*seats.values()))}
    obstacles = {name: why for name, each in players.items() if (why := each.why_not_repeatable)}
    numbers = {number for number, names in seats.items() if not names & obstacles.keys()}
    reasons = "; ".join(f'"{name}" {why}' for name, why in obstacles.items())
    if not seats:
        raise InputError(f"{run}: no game has been played yet.")
    if obstacles and (named or not numbers):
        raise InputError(
            f"{run}: these games cannot be replayed: {reasons}. Games can be with one thread, "
            'a limit of nodes or depth, and limiter = "seeded" or full strength.'
        )
    if obstacles:
        note(f"Note: left out {counted(len(seats) - len(numbers), 'game')}: {reasons}.")
    return numbers, players


def _stored(records: Records, run: Path, number: int) -> GameRecord:
    if 0 < number < 2**63 and (game := records.game(number)):
        return game
    raise InputError(f"{run}: there is no game {number}. A game's number is its Round in the PGN.")


def _player(records: Records, run: Path, name: str) -> Player:
    spec = records.spec.players[name]
    if not (stored := records.engines.get(name)):
        return prepare_player(name, spec)
    if Path(stored.command[0]).exists():  # If not, the run has moved: look again by name.
        sent = {key.casefold(): text for key, text in stored.options.items()}
        options = {key: sent[key.casefold()] for key in spec.options}
        place = {"net": stored.command[0]} if spec.net else {"engine": stored.command}
        spec = spec.model_copy(update={**place, "options": options})
    player = prepare_player(name, spec, run, records.spec.rules.game)
    if change := engine_change(stored, engine_record(player)):
        raise InputError(f'{run}: the engine of "{name}" {change}. A replay needs the same one.')
    return player


def _compare(stored: GameRecord | None, replayed: Played) -> Comparison:
    assert stored is not None, "only stored games are replayed"
    difference = _difference(stored, replayed)
    return Comparison(stored.number, stored.plies, difference is None, difference)


def _difference(stored: GameRecord, replayed: Played) -> str | None:
    if (game := replayed.game) is None:
        return f"the engine failed ({replayed.faults[-1].kind})"
    for old_moves, new_moves in ((stored.san, game.san), (stored.moves, game.moves)):
        both = zip_longest(old_moves.split(), new_moves.split(), fillvalue="nothing")
        for ply, (old, new) in enumerate(both, 1):
            if old != new:
                return f"at ply {ply} the record has {old} and the replay {new}"
    old, new = (f"{each.result} by {each.termination}" for each in (stored, game))
    return None if old == new else f"the record ends {old} and the replay {new}"
