"""Play many games at once. One that ends makes room for a new one, so batches stay full."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

import chess
import numpy as np

from tabiya.nets.boards import DRAWN, LOST
from tabiya.nets.line import Line
from tabiya.nets.search import Evaluator, Search, Verdict
from tabiya.play.handicaps import Handicap
from tabiya.play.starts import Opening
from tabiya.zero.examples import KEPT_MOVES, NO_ACTION, Examples, example_type, targets
from tabiya.zero.recipe import Recipe

GAMES_AT_ONCE_ON_CPU, GAMES_AT_ONCE_ON_GPU = 32, 256  # For each worker.
LONGEST_SPELL_S = 60.0  # So that a slow search still shows progress.


class SelfPlayGame:
    def __init__(self, opening: Opening, recipe: Recipe, seed: int) -> None:
        self._recipe = recipe
        self.line = Line.of(opening.fen, opening.moves, opening.chess960)
        self.random = np.random.default_rng(seed)
        self._examples = np.zeros(recipe.max_plies, example_type(self.line.game))
        self._examples["actions"] = NO_ACTION
        self._values: list[float] = []

    def play(self, verdict: Verdict) -> None:
        ply, policy, choice = len(self._values), verdict.policy, verdict.choice
        example, kept = self._examples[ply], np.argsort(-policy)[:KEPT_MOVES]
        example["planes"] = self.line.planes(example["planes"].shape)
        example["actions"][: len(kept)] = verdict.children["action"][kept]
        example["policy"][: len(kept)] = policy[kept]
        self._values.append(verdict.value())
        if ply < self._recipe.sampled_plies:
            choice = self.random.choice(len(policy), p=policy / policy.sum())
        self.line.push(verdict.children["move"][choice])

    def ending(self) -> str | None:
        """Say "white" or "black" for the winner, "drawn", or "cut" at the cap."""
        outcome = self.line.outcome()
        if outcome == LOST:
            return ("black", "white")[self.line.turn]
        if outcome == DRAWN:
            return "drawn"
        return "cut" if len(self._values) == len(self._examples) else None

    def examples(self) -> Examples:
        played = self._examples[: len(self._values)]
        outcome, horizon = self.line.outcome(), self._recipe.horizon
        played["value"], played["result"] = targets(self._values, outcome, horizon)
        return played


@dataclass(frozen=True)
class Spell:
    """One worker's share of a round. Without `starts`, games begin from random handicaps."""

    evaluator: Evaluator
    recipe: Recipe
    starts: Sequence[Opening]
    seed: int
    games_at_once: int
    moves: int
    seconds_left: float
    going: Sequence[SelfPlayGame] = ()


@dataclass
class Harvest:
    going: list[SelfPlayGame]
    examples: list[Examples] = field(default_factory=list)  # One array for each finished game.
    endings: Counter[str] = field(default_factory=Counter)
    evaluations: int = 0
    network_s: float = 0.0
    seconds: float = 0.0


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
        harvest.seconds = time.monotonic() - started
        if not in_time or harvest.seconds > LONGEST_SPELL_S:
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
