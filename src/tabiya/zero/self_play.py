"""Play many games at once. One that ends makes room for a new one, so batches stay full."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

import chess

from tabiya.nets.search import Evaluator, Search, Verdict
from tabiya.play.handicaps import Handicap
from tabiya.play.starts import Opening
from tabiya.zero.examples import Examples
from tabiya.zero.game import SelfPlayGame
from tabiya.zero.recipe import Recipe

LONGEST_SPELL_S = 60.0  # So that a slow search still shows progress.


@dataclass(frozen=True)
class Spell:
    """One worker's share of a round. Without `starts`, games begin from random handicaps."""

    evaluator: Evaluator
    recipe: Recipe
    starts: Sequence[Opening]
    games_at_once: int
    moves: int
    seed: int = 0
    seconds_left: float = math.inf
    games_left: float = math.inf
    going: Sequence[SelfPlayGame] = ()


@dataclass
class Harvest:
    going: list[SelfPlayGame]
    examples: list[Examples] = field(default_factory=list)  # One array for each finished game.
    endings: Counter[str] = field(default_factory=Counter)
    evaluations: int = 0
    network_s: float = 0.0


def play_spell(spell: Spell) -> Harvest:
    started, random, recipe = time.monotonic(), Random(spell.seed), spell.recipe
    harvest = Harvest(list(spell.going))
    for _ in range(spell.moves):
        games = harvest.going
        games += (_new_game(spell, random) for _ in range(spell.games_at_once - len(games)))
        lines, randoms = [game.line for game in games], [game.random for game in games]
        search = Search(spell.evaluator, recipe.method, lines, randoms)
        while (in_time := time.monotonic() - started < spell.seconds_left) and search.step():
            pass
        harvest.evaluations += search.evaluations
        harvest.network_s += search.network_s
        if in_time:
            _move(harvest, search.verdicts())
        is_long = time.monotonic() - started > LONGEST_SPELL_S
        if not in_time or is_long or len(harvest.examples) >= spell.games_left:
            break
    return harvest


def _new_game(spell: Spell, random: Random) -> SelfPlayGame:
    if spell.starts:
        opening = random.choice(spell.starts)
    else:
        opening = Opening(Handicap.draw(random, spell.recipe.most_points_apart).fen(chess.WHITE))
    return SelfPlayGame(opening, spell.recipe, random.getrandbits(64))


def _move(harvest: Harvest, verdicts: list[Verdict]) -> None:
    games, harvest.going = harvest.going, []
    for game, verdict in zip(games, verdicts, strict=True):
        game.play(verdict)
        if ending := game.ending():
            harvest.examples.append(game.examples())
            harvest.endings[ending] += 1
        else:
            harvest.going.append(game)
