"""Read a run's games as the results of its cells."""

from hashlib import md5

from tabiya.play.forfeits import Forfeits
from tabiya.play.starts import Opening
from tabiya.study.data import CellResults, ObservedGame
from tabiya.study.design.schedule import Cell
from tabiya.study.runs.records import GameRecord, Records


def empty_results(records: Records, cell: Cell) -> CellResults:
    """Describe a cell, with no games counted yet."""
    start, condition = cell.start, cell.condition
    # Mirroring may hand Black the move, and White's advantage would then cancel out.
    knows_colours = not (start.both_colours and any(map(_mirror_moves_turn, start.lines[:1])))
    same_players = condition.white == condition.black
    return CellResults(
        *cell.key,
        counts_for=condition.players[0]
        if condition.match or condition.odds
        else start.counted_side,
        opponent=condition.match[1] if condition.match else None,
        knows_colours=knows_colours,
        colours_are_alike=start.both_colours and knows_colours and same_players,
        plays_at_random=any(_plays_at_random(records, name) for name in condition.players),
        line=start.lines[0] if len(start.lines) == 1 and start.lines[0].fen else None,
        handicap=None if condition.match else start.handicap,
        given_attributes=start.attributes,
    )


def cell_results(records: Records, cell: Cell) -> CellResults:
    return empty_results(records, cell).observe(map(observation, records.games(cell.key)))


def forfeits_of(records: Records) -> Forfeits:
    forfeits = Forfeits()
    for game in records.games():
        forfeits.count(game.white, game.black, game.result, game.termination)
    return forfeits


def observation(game: GameRecord) -> ObservedGame:
    # The query for imported games makes the same key, so a run's game is recognised in its PGN.
    digest = md5(f"{game.fen} {game.moves}".encode(), usedforsecurity=False).hexdigest()
    moves_key = int(digest[:15], 16)
    return ObservedGame(
        game.block, game.pair, game.counts_for, game.result, game.termination, game.plies, moves_key
    )


def without_block(game: GameRecord) -> ObservedGame:
    """Read a game without its block, so that a running tally stays small and quick to sum."""
    return observation(game)._replace(block=0)


def _mirror_moves_turn(line: Opening) -> bool:
    return line.mirrored().root().turn != line.root().turn


def _plays_at_random(records: Records, name: str) -> bool:
    player = records.spec.players[name]
    if player.bot or player.limiter == "seeded" or player.random_opening:
        return True
    if player.net:
        return player.search != "puct"
    # Other engines may weaken themselves by a node cap, with no chance in it.
    return player.elo is not None and records.engines[name].name.startswith("Stockfish")
