"""Measure a run's checkpoints in real matches. Results are kept, so none is played twice."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from tabiya.play.players import Player, needs_of, prepare_player
from tabiya.play.referee import Played, in_batches, play_batch
from tabiya.play.settings import PlayerSpec, Rules
from tabiya.play.starts import Opening
from tabiya.play.table import Pairing
from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.executor import open_pool
from tabiya.runtime.files import write_text
from tabiya.runtime.progress import progress
from tabiya.runtime.seeds import hashed
from tabiya.training.record import damaged_if_unreadable
from tabiya.zero.run_folder import Record, checkpoint_path

MATCHES_FILE = "matches.json"
MAX_CHECKPOINTS = 4
UNTRAINED, PREVIOUS = "its untrained self", "the one measured before"

_RANDOM = {"a random mover": PlayerSpec(bot="random")}
_OUTSIDERS = {
    "connect4": _RANDOM | {"a greedy mover": PlayerSpec(bot="greedy")},
    "chess": _RANDOM
    | {
        "Maia 1100's policy": PlayerSpec(net="maia-1100"),
        # At this level it chooses at depth 1, so more nodes would add nothing.
        "Stockfish at level 0": PlayerSpec(
            engine="stockfish", nodes=1000, options={"Skill Level": 0}
        ),
    },
}
_WHITE_POINTS = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}
_POINTS = TypeAdapter(dict[str, dict[str, float]])  # By match, and then by game.


class Match(NamedTuple):
    """The checkpoint after so many rounds, against one opponent."""

    rounds: int
    player: Player
    opponent: Player

    @property
    def key(self) -> str:
        """Differs wherever the games would."""
        rival = self.opponent.fingerprint or self.opponent.spec.bot
        return f"{self.player.fingerprint} {rival} {self.player.spec.nodes}"


def planned_matches(
    folder: Path, record: Record, simulations: int
) -> tuple[list[Match], list[str]]:
    """Give the matches, and the reasons why any opponent is missing."""
    game, outsiders, absences = record.design.game, [], []
    for name, spec in _OUTSIDERS[game].items():
        try:
            outsiders.append(prepare_player(name, spec, game=game))
        except InputError as error:
            absences.append(f"It did not play {name}: {str(error).partition(': ')[2]}")

    def network(name: str, rounds: int) -> Player:
        path = checkpoint_path(folder, rounds).absolute()
        with damaged_if_unreadable(path):
            path.stat()
        return prepare_player(name, PlayerSpec(net=str(path), nodes=simulations + 1), game=game)

    chosen, matches = _spread_out(record), []
    for place, rounds in enumerate(chosen):
        earlier = [network(UNTRAINED, 0)] if place else []
        earlier += [network(PREVIOUS, chosen[place - 1])] if place > 1 else []
        matches += [Match(rounds, network("it", rounds), each) for each in outsiders + earlier]
    return matches, absences


def _spread_out(record: Record) -> list[int]:
    """Choose the untrained network, the newest, and some at a third of the games or less."""
    chosen = [len(record.rounds)] if record.total("steps") else []
    for rounds in reversed(record.checkpoints[1:]):
        is_far = 3 * record.total("games", rounds) <= record.total("games", chosen[-1])
        if is_far and len(chosen) < MAX_CHECKPOINTS - 1:
            chosen.append(rounds)
    return [0, *reversed(chosen)]


def play_matches(
    folder: Path,
    record: Record,
    matches: list[Match],
    games: int,
    workers: int | None,
    cluster: str | None = None,
) -> list[list[float]]:
    """Give each match's points, game by game. The checkpoint has White in the even ones."""
    path, rules = folder / MATCHES_FILE, Rules(game=record.design.game, at_cap="draw")
    points = _stored(path)
    missing = [
        (match, game)
        for match in matches
        for game in range(games)
        if str(game) not in points.setdefault(match.key, {})
    ]

    def pairings() -> Iterator[Pairing]:
        opening = Opening() if rules.game == "chess" else Opening("")
        for number, (match, game) in enumerate(missing):
            white, black = (match.player, match.opponent)[:: -1 if game % 2 else 1]
            yield Pairing(number, opening, white, black, rules, hashed(match.key, game))

    if missing:
        players = (each for match in matches for each in (match.player, match.opponent))
        with (
            progress("Measuring", len(missing), "games") as advance,
            open_pool(workers, cluster, needs_of(players)) as pool,
        ):
            for batches in pool.as_finished(play_batch, in_batches(pairings())):
                for played in (played for batch in batches for played in batch):
                    match, game = missing[played.number]
                    points[match.key][str(game)] = abs(game % 2 - _white_points(played))
                write_text(path, json.dumps(points))
                advance(sum(map(len, batches)))
    return [[points[match.key][str(game)] for game in range(games)] for match in matches]


def _stored(path: Path) -> dict[str, dict[str, float]]:
    if not path.exists():
        return {}
    try:
        return _POINTS.validate_json(path.read_bytes())
    except ValueError:
        raise InputError(f"{path}: this file is damaged. Delete it, to play again.") from None


def _white_points(played: Played) -> float:
    if played.game is None:
        fault = played.faults[-1]
        raise TabiyaError(
            f"a match stopped, as {fault.player} {fault.message} The training is kept."
        )
    return _WHITE_POINTS[played.game.result]
