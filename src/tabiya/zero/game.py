"""One game of self-play, with what its searches found."""

from typing import Any, Self

import numpy as np

from tabiya.nets.boards import DRAWN, LOST
from tabiya.nets.line import Line
from tabiya.nets.search import Verdict
from tabiya.play.starts import Opening
from tabiya.zero.examples import KEPT_MOVES, NO_ACTION, SEARCHED, Examples, example_type, targets
from tabiya.zero.recipe import Recipe


class SelfPlayGame:
    def __init__(self, opening: Opening, recipe: Recipe, seed: int) -> None:
        self.line = Line.of(opening.fen, opening.moves, opening.chess960)
        self.random = np.random.default_rng(seed)
        self._opening, self._recipe = opening, recipe
        self._searched = np.zeros(recipe.max_plies, SEARCHED)
        self._searched["actions"] = NO_ACTION

    @property
    def searched(self) -> Examples:
        """A `SEARCHED` record for each move after the forced ones."""
        return self._searched[: self.line.plies - len(self._opening.moves)]

    def play(self, verdict: Verdict) -> None:
        ply, policy, choice = len(self.searched), verdict.policy, verdict.choice
        if ply < self._recipe.sampled_plies:
            choice = self.random.choice(len(policy), p=policy / policy.sum())
        found, kept = self._searched[ply], np.argsort(-policy)[:KEPT_MOVES]
        found["actions"][: len(kept)] = verdict.children["action"][kept]
        found["policy"][: len(kept)] = policy[kept]
        found["value"], found["move"] = verdict.value(), verdict.children["move"][choice]
        self.line.push(found["move"])

    def ending(self) -> str | None:
        """Say "white" or "black" for the winner, "drawn", or "cut" at the cap."""
        outcome = self.line.outcome()
        if outcome == LOST:
            return ("black", "white")[self.line.turn]
        if outcome == DRAWN:
            return "drawn"
        return "cut" if len(self.searched) == self._recipe.max_plies else None

    def examples(self) -> Examples:
        searched, line = self.searched, self.line
        examples = np.zeros(len(searched), example_type(line.game))
        for ply, planes in enumerate(examples["planes"], len(self._opening.moves)):
            planes[:] = line.planes(planes.shape, ply)
        examples["actions"], examples["policy"] = searched["actions"], searched["policy"]
        values, horizon = searched["value"].tolist(), self._recipe.horizon
        examples["value"], examples["result"] = targets(values, line.outcome(), horizon)
        return examples

    def facts(self) -> dict[str, Any]:
        """Give, for JSON, all that `restored` needs besides `searched`."""
        return {"opening": vars(self._opening), "random": self.random.bit_generator.state}

    @classmethod
    def restored(cls, facts: dict[str, Any], searched: Examples, recipe: Recipe) -> Self:
        fen, moves, chess960 = (facts["opening"][key] for key in ("fen", "moves", "chess960"))
        game = cls(Opening(fen, tuple(moves), chess960), recipe, seed=0)
        game.random.bit_generator.state = facts["random"]
        game._searched[: len(searched)] = searched
        for move in searched["move"]:
            game.line.push(move)
        return game
