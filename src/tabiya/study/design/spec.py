"""What a study is: players, conditions and starts. `spec_file` reads one from TOML."""

from pathlib import PurePath
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from tabiya.play.handicaps import NOTHING, Handicap, common_handicap
from tabiya.play.settings import PlayerSpec, Rules, Settings, Word
from tabiya.play.starts import Opening
from tabiya.study.design.limits import MAX_ATTRIBUTES, MAX_STARTS_PER_FAMILY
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
Attribute = str | bool | float
TwoPlayers = Annotated[list[Name], Field(min_length=2, max_length=2)]

# Ways to give a start's position. The keys of one way go together, and with no others.
_SOURCES = [
    {"fen", "moves"},
    {"book", "opening"},
    {"book", "pick", "separate"},
    {"remove", "moves", "placements", "separate"},
    {"bundles", "placements"},
    {"best_of", "aim"},
]
# A key that means nothing without one of some others.
_NEEDS = {
    "separate": ["book", "pick", "placements"],
    "placements": ["remove", "bundles"],
    "aim": ["best_of"],
}


class Start(Settings):
    name: Name
    moves: str = ""
    fen: str | None = None
    book: Word | None = None
    opening: Name | None = None
    pick: Name | None = None
    separate: bool = False
    remove: Name | dict[Side, Name] | None = None
    bundles: int | None = Field(None, ge=1, le=MAX_STARTS_PER_FAMILY)
    placements: int | None = Field(None, ge=1, le=MAX_STARTS_PER_FAMILY)
    best_of: Name | None = None
    aim: Literal["even"] | None = None
    side: Side = "white"
    family: Name = DEFAULT_FAMILY
    both_colours: bool = False
    games_per_cell: GameCount | None = None
    random_moves: dict[Name, Annotated[float, Field(gt=0, le=1)]] = Field({})
    attributes: dict[Name, Attribute] = Field({}, max_length=MAX_ATTRIBUTES)
    lines: tuple[Opening, ...] = ()  # Not a key: `with_lines` fills it in.

    @model_validator(mode="before")
    @classmethod
    def _named_by_its_source(cls, keys: Any) -> Any:
        if not isinstance(keys, dict) or "name" in keys:
            return keys
        name = keys.get("opening") or keys.get("pick") or PurePath(str(keys.get("book", ""))).stem
        if isinstance(removed := keys.get("remove"), dict):
            sides = get_args(Side)[:: -1 if keys.get("side") == "black" else 1]
            own, other = (removed.get(side) for side in sides)
            removed = f"{own or NOTHING} v {other}" if other else own or NOTHING
        name = name or removed or ("bundles" if "bundles" in keys else None)
        return {"name": name, **keys} if name else keys

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        given = {
            key for keys in _SOURCES for key in keys if getattr(self, key) not in (None, "", False)
        }
        if not any(given <= keys for keys in _SOURCES):
            raise ValueError(f"{', '.join(sorted(given))} do not go together. Remove one")
        for key, partners in _NEEDS.items():
            if key in given and given.isdisjoint(partners):
                raise ValueError(f"{key} means nothing alone. Add {' or '.join(partners)}")
        return self

    @property
    def handicap(self) -> Handicap | None:
        """What the first position lacks, if all lack the same pieces and have no forced moves."""
        if any(line.moves or not line.fen for line in self.lines):
            return None
        return common_handicap((line.fen, self.side == "white") for line in self.lines)


class Condition(Settings):
    name: Name
    white: Name | None = None
    black: Name | None = None
    match: TwoPlayers | None = None
    odds: TwoPlayers | None = None
    games_per_cell: GameCount | None = None

    @model_validator(mode="after")
    def _seats_two_players(self) -> Self:
        if self.match and (self.white or self.black):
            raise ValueError("a match swaps the colours. Remove white and black, or match")
        if self.odds and (self.white or self.black or self.match):
            raise ValueError("odds seats both players. Remove white, black and match, or odds")
        if len(self.players) < 2:
            raise ValueError('name the players: white and black, or match = ["a", "b"]')
        return self

    @property
    def players(self) -> list[str]:
        """White and Black, or the player whose result counts and the opponent."""
        return self.match or self.odds or [name for name in (self.white, self.black) if name]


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
    def aims_at_even(self) -> bool:
        """Whether a survey looks for the fairest handicap, and not for the highest score."""
        return any(start.aim for start in self.starts)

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
