"""Search many games at once, so that each call of the network has a position from every game."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np

from tabiya.nets.encoding import LC0_BOARDS, Planes
from tabiya.nets.line import Line
from tabiya.nets.nodes import NO_PARENT, NODE, Nodes, Scores
from tabiya.nets.tree import Trees, conclude, find_leaves, take_in
from tabiya.rules.endings import AUTOMATIC_DRAWS, CLAIMED_DRAWS
from tabiya.rules.moves import MAX_MOVES
from tabiya.rules.position import POSITION

MAX_DEPTH = 96
# Enough to see a repetition of any board that the network is shown.
_PLIES_KEPT = AUTOMATIC_DRAWS[0] + LC0_BOARDS
_USUAL_MOVES = 40


class Evaluator(Protocol):
    """Turns planes [batch, *shape] into logits [batch, actions] and the mover's values [batch]."""

    @property
    def shape(self) -> tuple[int, int, int]: ...

    def __call__(self, planes: Planes) -> tuple[Planes, Planes]: ...


@dataclass(frozen=True)
class Method:
    """How to search. The root's own evaluation is not one of the `simulations`."""

    simulations: int = 0
    rule: Literal["gumbel", "puct"] = "gumbel"
    draws: tuple[int, int] = CLAIMED_DRAWS
    considered: int = 16  # The moves that Gumbel search samples at the root.
    dirichlet_alpha: float = 0  # PUCT's noise at the root, for self-play.

    def noise(self, random: np.random.Generator) -> Scores:
        if self.rule == "gumbel":
            return random.gumbel(size=MAX_MOVES)
        return random.standard_gamma(self.dirichlet_alpha, MAX_MOVES)


class Verdict(NamedTuple):
    """What a search found. `children` and `policy` have an entry for each legal move."""

    children: Nodes
    policy: Scores
    choice: int
    first_impression: float  # The network's value, before any search.

    @property
    def move(self) -> int:
        return int(self.children["move"][self.choice])

    def value(self, index: int | None = None) -> float:
        """Give the worth of a move, by default the chosen one, from −1 to 1 for the mover."""
        child = self.children[self.choice if index is None else index]
        return float(child["total"] / child["visits"]) if child["visits"] else self.first_impression

    def best(self, count: int) -> list[int]:
        """List the indices of the leading moves: by visits, then by value, then by prior."""
        order = np.lexsort([-self.children[key] for key in ("prior", "total", "visits")])
        searched = np.count_nonzero(self.children["visits"])
        return list(order[: min(count, searched or count)])


def centipawns(value: float) -> int:
    """Put a value on lc0's scale.

    >>> centipawns(0), centipawns(0.5), centipawns(-1)
    (0, 89, -12780)
    """
    return round(90 * math.tan(1.5637541897 * value))


class Search:
    """A search in progress, in positions of one game that each have a legal move."""

    def __init__(
        self,
        evaluator: Evaluator,
        method: Method,
        lines: Sequence[Line],
        randoms: Sequence[np.random.Generator],
    ) -> None:
        self._evaluator, self._used = evaluator, len(lines)
        self.evaluations, self.network_s = 0, 0.0
        self._trees = _planted(method, lines, randoms)
        expected = len(lines) * (MAX_MOVES + _USUAL_MOVES * min(method.simulations, 1000) + 1)
        self._nodes = np.zeros(expected, NODE)
        self._nodes["parent"][: len(lines)] = NO_PARENT
        self._leaves = np.empty(len(lines), np.int64)
        self._planes = np.empty((len(lines), *evaluator.shape), np.float32)

    def step(self) -> int:
        """Give each unfinished tree one more leaf, and return how many got one."""
        if self._used + len(self._leaves) * MAX_MOVES > len(self._nodes):
            self._nodes = np.concatenate([self._nodes, np.zeros_like(self._nodes)])
        by_square = self._planes.reshape(*self._planes.shape[:2], -1)
        count, self._used = find_leaves(
            self._trees, self._nodes, self._used, self._leaves, by_square
        )
        if count:
            started = time.perf_counter()
            logits, values = self._evaluator(self._planes[:count])
            self.network_s += time.perf_counter() - started
            self.evaluations += count
            take_in(self._trees, self._nodes, self._leaves[:count], logits, values)
        return count

    def verdicts(self) -> list[Verdict]:
        """Conclude from the steps so far, of which there must be one."""
        policies, choices = np.empty_like(self._trees.noise), np.empty_like(self._leaves)
        conclude(self._trees, self._nodes, policies, choices)
        roots = self._nodes[: len(choices)][["first_child", "children", "value"]].tolist()
        return [
            Verdict(self._nodes[first : first + count], policy[:count], int(choice), value)
            for (first, count, value), policy, choice in zip(roots, policies, choices, strict=True)
        ]


def search(
    evaluator: Evaluator,
    method: Method,
    lines: Sequence[Line],
    randoms: Sequence[np.random.Generator],
) -> list[Verdict]:
    """Search each line to the end. A verdict depends only on its own line and its own `random`."""
    going = Search(evaluator, method, lines, randoms)
    while going.step():
        pass
    return going.verdicts()


def _planted(
    method: Method, lines: Sequence[Line], randoms: Sequence[np.random.Generator]
) -> Trees:
    shape = (len(lines), _PLIES_KEPT + MAX_DEPTH)
    positions, keys = np.empty(shape, POSITION), np.empty(shape, np.int64)
    kept = np.array([min(line.plies + 1, _PLIES_KEPT) for line in lines])
    for tree, (line, count) in enumerate(zip(lines, kept.tolist(), strict=True)):
        recent = slice(line.plies + 1 - count, line.plies + 1)
        positions[tree, :count], keys[tree, :count] = line.positions[recent], line.keys[recent]
    return Trees(
        game=lines[0].game,
        draws=method.draws,
        uses_gumbel=method.rule == "gumbel",
        simulations=method.simulations,
        considered=method.considered,
        positions=positions,
        keys=keys,
        root_plies=kept - 1,
        noise=np.array([method.noise(random) for random in randoms]),
        moves=np.empty(MAX_MOVES, np.int16),
        scores=np.empty(MAX_MOVES),
    )
