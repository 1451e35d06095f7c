"""Play stored games again from their seeds, and compare them move for move."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from tabiya.play.batches import play_games
from tabiya.play.players import Player, prepare_player
from tabiya.play.referee import PairingResult
from tabiya.report.tables import named_rows
from tabiya.runtime.answer import Answer, json_rows
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import takes_numpy_numbers
from tabiya.runtime.progress import note, progress
from tabiya.runtime.storage.files import PathName
from tabiya.runtime.words import counted
from tabiya.study.design.schedule import cells_of
from tabiya.study.runs.records import GameRecord, Records
from tabiya.study.runs.resume import engine_change
from tabiya.study.runs.runner import engine_record, pairing_for, pool_for
from tabiya.study.runs.stages import stages

MAX_LISTED = 10


@dataclass(frozen=True, repr=False, eq=False)
class StudyReplay(Answer):
    """How replayed games compare with their records.

    Its frame has a row for each game: `game`, `plies`, `identical` and the first `difference`.
    The property `identical` says whether all of them were.

    Example:
        >>> import tabiya
        >>> replay = tabiya.replay_study("my-run", all_games=True)  # doctest: +SKIP
        >>> replay.to_frame().query("not identical")  # doctest: +SKIP
    """

    _games: pd.DataFrame

    @property
    def identical(self) -> bool:
        """Whether every game was the same as its record."""
        return bool(self._games["identical"].all())

    def __str__(self) -> str:
        games = counted(len(self._games), "game")
        if self.identical:
            return f"Replayed {games}: identical to the records, move for move."
        differing = self._games.query("not identical")
        listed = [
            f"Game {row.game}: {row.difference}." for row in named_rows(differing[:MAX_LISTED])
        ]
        return "\n".join([f"Replayed {games}, of which {len(differing):,} differed.", *listed])

    def to_frame(self) -> pd.DataFrame:
        return self._games.copy()

    def to_dict(self) -> dict[str, Any]:
        return {"identical": self.identical, "games": json_rows(self.to_frame())}


@takes_numpy_numbers
def replay_study(
    run: PathName,
    games: Iterable[int] = (),
    *,
    all_games: bool = False,
    workers: int | Workers | None = None,
) -> StudyReplay:
    """Play stored games again from their seeds, and compare them move for move.

    This starts the engines that the run names, and imports any function that played in it.

    Args:
        run: The run's folder.
        games: The numbers of the games. By default, the first game of each cell.
        all_games: Whether to replay every game.
        workers: How many worker processes to use, or a `Workers`. By default, one for each core.

    Returns:
        The comparison of each game with its record.

    Example:
        >>> import tabiya
        >>> tabiya.replay_study("my-run", [1, 2]).identical  # doctest: +SKIP
        True
    """
    workers = Workers.of(workers)
    with Records.open(Path(run)) as records:
        numbers, players = _chosen(records, Path(run), set(games), all_games)
        pairings = (
            (_stored(records, Path(run), slot.number), pairing_for(slot, records.spec, players))
            for slot in chain.from_iterable(stages(records))
            if slot.number in numbers
        )
        rows = []
        with (
            progress("Replaying", len(numbers), "games") as advance,
            pool_for(players, records.spec.rules, workers, len(numbers)) as pool,
        ):
            for results in play_games(pairings, pool, advance, cure=None):
                for stored, played in results:
                    difference = _difference(stored, played)
                    rows.append((stored.number, stored.plies, difference is None, difference))
    return StudyReplay(
        pd.DataFrame(sorted(rows), columns=["game", "plies", "identical", "difference"])
    )


def _chosen(
    records: Records, run: Path, named: set[int], all_games: bool
) -> tuple[set[int], dict[str, Player]]:
    """Return the games to replay, and their players.

    A game that cannot be repeated is left out, or is an error if it was `named`.
    """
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
    # If the stored file is gone, the run has moved, and the spec's own name for it is tried.
    if not spec.function and Path(stored.command[0]).exists():
        sent = {key.casefold(): text for key, text in stored.options.items()}
        options = {key: sent[key.casefold()] for key in spec.options}
        place = {"net": stored.command[0]} if spec.net else {"engine": stored.command}
        spec = spec.model_copy(update={**place, "options": options})
    player = prepare_player(name, spec, run, records.spec.rules.game)
    if change := engine_change(stored, engine_record(player)):
        raise InputError(f'{run}: the engine of "{name}" {change}. A replay needs the same one.')
    return player


def _difference(stored: GameRecord, replayed: PairingResult) -> str | None:
    if (game := replayed.game) is None:
        return f"the engine failed ({replayed.faults[-1].kind})"
    for old_moves, new_moves in ((stored.san, game.san), (stored.moves, game.moves)):
        both = zip_longest(old_moves.split(), new_moves.split(), fillvalue="nothing")
        for ply, (old, new) in enumerate(both, 1):
            if old != new:
                return f"at ply {ply} the record has {old} and the replay {new}"
    old, new = (f"{each.result} by {each.termination}" for each in (stored, game))
    return None if old == new else f"the record ends {old} and the replay {new}"
