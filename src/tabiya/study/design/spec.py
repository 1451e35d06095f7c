"""What a study is: players, conditions and starts. `spec_file` reads one from TOML."""

from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from tabiya.play.settings import PlayerSpec, Rules, Settings, Word
from tabiya.play.starts import Opening
from tabiya.study.design.questions import (
    Complexity,
    ErrorRate,
    GameCount,
    Hypothesis,
    Name,
    Sprt,
    Stop,
)

SPEC_FORMAT = 1
DEFAULT_FAMILY = "starts"

Side = Literal["white", "black"]

# Ways to give a start's position. The keys of one way go together, and with no others.
_SOURCES = [{"fen", "moves"}, {"book", "opening"}, {"book", "pick", "separate"}, {"best_of"}]


class Start(Settings):
    name: Name
    moves: str = ""
    fen: str | None = None
    book: Word | None = None
    opening: Name | None = None
    pick: Name | None = None
    separate: bool = False
    best_of: Name | None = None
    side: Side = "white"
    family: Name = DEFAULT_FAMILY
    both_colours: bool = False
    games_per_cell: GameCount | None = None
    random_moves: dict[Name, Annotated[float, Field(gt=0, le=1)]] = Field({})
    lines: tuple[Opening, ...] = ()  # Not a key: `with_lines` fills it in.

    @model_validator(mode="before")
    @classmethod
    def _named_by_its_book(cls, keys: Any) -> Any:
        if not isinstance(keys, dict) or "name" in keys:
            return keys
        name = keys.get("opening") or keys.get("pick") or PurePath(str(keys.get("book", ""))).stem
        return {"name": name, **keys} if name else keys

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        given = {key for keys in _SOURCES for key in keys if getattr(self, key)}
        if not any(given <= keys for keys in _SOURCES):
            raise ValueError(f"{', '.join(sorted(given))} do not go together. Remove one")
        if given == {"separate"}:
            raise ValueError("separate needs lines to separate. Add book or pick")
        return self


class Condition(Settings):
    name: Name
    white: Name | None = None
    black: Name | None = None
    match: Annotated[list[Name], Field(min_length=2, max_length=2)] | None = None
    games_per_cell: GameCount | None = None

    @model_validator(mode="after")
    def _seats_two_players(self) -> Self:
        if self.match and (self.white or self.black):
            raise ValueError("a match swaps the colours. Remove white and black, or match")
        if not self.match and not (self.white and self.black):
            raise ValueError('name the players: white and black, or match = ["a", "b"]')
        return self

    @property
    def players(self) -> list[str]:
        """White and Black, or the player whose result counts and the opponent."""
        return self.match or [name for name in (self.white, self.black) if name]


class Spec(Settings):
    format: int = SPEC_FORMAT
    title: Name = "Opening study"
    seed: int = Field(0, ge=0, lt=2**63)
    games_per_cell: GameCount = 100
    games_per_block: GameCount = 10
    allocation: Literal["even", "adaptive"] = "even"
    compare_pairs: bool = False
    alpha: ErrorRate = 0.05
    rules: Rules = Rules()
    players: dict[Name, PlayerSpec] = Field(min_length=1)
    conditions: list[Condition] = Field(min_length=1)
    starts: list[Start] = Field([Start(name="initial position")], min_length=1)
    hypotheses: list[Hypothesis] = Field([], max_length=100)
    sprt: Sprt | None = None
    stop: Stop | None = None
    complexity: Complexity = Complexity()

    @property
    def seated_players(self) -> dict[str, PlayerSpec]:
        """The players that some condition uses."""
        return {name: self.players[name] for each in self.conditions for name in each.players}

    @property
    def condition_names(self) -> list[str]:
        return [condition.name for condition in self.conditions]

    @property
    def families(self) -> dict[str, list[Start]]:
        families: dict[str, list[Start]] = {}
        for start in self.starts:
            families.setdefault(start.family, []).append(start)
        return families

    @property
    def evaluation_families(self) -> set[str]:
        """The families that are played only once the others' winners are frozen."""
        return {start.family for start in self.starts if start.best_of}

    @property
    def is_sequential(self) -> bool:
        """Whether results decide how many games a cell gets."""
        return self.allocation == "adaptive" or self.sprt is not None

    def families_of(self, hypothesis: Hypothesis) -> list[str]:
        """List the families that hold a hypothesis's starts, or the one that it names."""
        named = {name for name in (hypothesis.start, hypothesis.against) if name}
        return [
            family
            for family, starts in self.families.items()
            if hypothesis.family in (None, family) and named <= {start.name for start in starts}
        ]
