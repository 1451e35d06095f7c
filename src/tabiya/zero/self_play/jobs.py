"""Play many games at once. One that ends makes room for a new one, so batches stay full."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

import chess

from tabiya.nets.search.batched import Evaluator, SearchResult, TreeSearch
from tabiya.play.handicaps import Handicap
from tabiya.play.starts import Opening
from tabiya.zero.recipe import Recipe
from tabiya.zero.self_play.examples import Examples
from tabiya.zero.self_play.game import SelfPlayGame

MAX_JOB_S = 60.0  # So that a slow search still shows progress.


@dataclass(frozen=True)
class SelfPlayJob:
    """One worker's share of a round. Without `starts`, games begin from random handicaps."""

    evaluator: Evaluator
    recipe: Recipe
    starts: Sequence[Opening]
    games_at_once: int
    moves: int  # How many to play in each game.
    seed: int = 0
    seconds_left: float = math.inf
    games_left: float = math.inf
    unfinished: Sequence[SelfPlayGame] = ()


@dataclass
class SelfPlayResult:
    """What a job played. Its `unfinished` games go on in the next round."""

    unfinished: list[SelfPlayGame]
    examples: list[Examples] = field(default_factory=list)  # One array for each finished game.
    endings: Counter[str] = field(default_factory=Counter)
    evaluations: int = 0
    network_s: float = 0.0


def self_play(job: SelfPlayJob) -> SelfPlayResult:
    started, random, recipe = time.monotonic(), Random(job.seed), job.recipe
    played = SelfPlayResult(list(job.unfinished))
    for _ in range(job.moves):
        games = played.unfinished
        games += (_new_game(job, random) for _ in range(job.games_at_once - len(games)))
        histories, randoms = [game.history for game in games], [game.random for game in games]
        search = TreeSearch(job.evaluator, recipe.search_settings, histories, randoms)
        while (in_time := time.monotonic() - started < job.seconds_left) and search.step():
            pass
        played.evaluations += search.evaluations
        played.network_s += search.network_s
        if in_time:
            _move(played, search.results())
        is_long = time.monotonic() - started > MAX_JOB_S
        if not in_time or is_long or len(played.examples) >= job.games_left:
            break
    return played


def _new_game(job: SelfPlayJob, random: Random) -> SelfPlayGame:
    if job.starts:
        opening = random.choice(job.starts)
    else:
        opening = Opening(Handicap.draw(random, job.recipe.most_points_apart).fen(chess.WHITE))
    return SelfPlayGame(opening, job.recipe, random.getrandbits(64))


def _move(played: SelfPlayResult, results: list[SearchResult]) -> None:
    games, played.unfinished = played.unfinished, []
    for game, result in zip(games, results, strict=True):
        game.play(result)
        if ending := game.ending():
            played.examples.append(game.examples())
            played.endings[ending] += 1
        else:
            played.unfinished.append(game)
