"""What a study is: players, conditions and starts. `spec_file` reads one from TOML."""

from pathlib import PurePath
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from tabiya.play.handicaps import NOTHING, Handicap, common_handicap
from tabiya.play.settings import PlayerSpec, Rules, Word
from tabiya.play.starts import Opening
from tabiya.play.validation import Settings, or_else_say
from tabiya.rules.colours import ColourName, colour_named
from tabiya.runtime.storage import formats
from tabiya.study.design.groups import (
    ComparedStart,
    LabelledStart,
    compared_starts,
    start_attributes,
)
from tabiya.study.design.limits import MAX_STARTS_PER_FAMILY
from tabiya.study.design.questions import (
    Attributes,
    Complexity,
    ErrorRate,
    GameCount,
    Hypothesis,
    Name,
    Sprt,
    Stop,
)

DEFAULT_FAMILY = "starts"

TwoPlayers = Annotated[list[Name], Field(min_length=2, max_length=2)]
RemovedPieces = Annotated[
    Name | dict[ColourName, Name],
    or_else_say('give squares or pieces, as "a1 d8" or { white = "B+N+3P", black = "Q" }'),
]

# Ways to give a start's position. The keys of one way go together, and with no others.
_SOURCES = [
    {"fen", "moves"},
    {"book", "opening", "variations", "plies"},
    {"book", "pick", "separate", "variations", "plies"},
    {"remove", "moves", "placements", "separate"},
    {"bundles", "placements"},
    {"best_of", "aim", "refine"},
]
# A key that means nothing without one of some others.
_NEEDS = {
    "separate": ["book", "pick", "placements"],
    "variations": ["book"],
    "plies": ["book", "opening", "pick"],
    "placements": ["remove", "bundles"],
    "aim": ["best_of"],
    "refine": ["aim"],
}


def army_of(side: str) -> str:
    """Name what a result counts for, in a start that is also played mirrored."""
    return f"{side.title()}’s army (in both colours)"


class Start(Settings):
    """A position from which games begin, or a pool of them: one of a spec's `[[starts]]`.

    Give the position in one way: by `moves` and `fen`, from a `book`, by `remove`, by `bundles` or
    by `best_of`. With none of them it is the initial position.

    Args:
        name: Its name in the report. A start from a book or with a handicap can name itself.
        moves: The moves that are forced, in SAN or UCI, such as "1.e4 c5".
        fen: The position before those moves.
        book: An EPD, PGN, Polyglot or TSV file, or "named", "two-plies" or "chess960". All its
            lines together count as one start.
        opening: The name of one opening in the book, which is by default that of named openings.
        pick: Words that choose all the book's lines whose name or ECO code holds them.
        separate: Whether each line of the book, or each placement, is a start of its own.
        variations: Whether every variation of a PGN book is a line, and not only the main one.
        plies: How many plies of each line to take. By default all, or 8 of a Polyglot book.
        remove: A handicap: squares such as "a1 d8", pieces such as "B+N+3P", or those of both
            sides, as `{"white": "R", "black": "N+P"}`.
        bundles: How many handicaps to draw at random, each a start of its own.
        placements: How many ways to draw of taking the handicap's pieces from their squares.
        best_of: A family that is surveyed first. Its winner is then played in new games.
        aim: "even" makes that winner the fairest handicap, and not the start that scores best.
        refine: Whether that survey spends further games on the handicaps that are nearest to even.
        side: The colour whose result counts.
        family: The group of starts within which this one is compared.
        both_colours: Whether it is also played mirrored, counting for the same army. A handicap
            is by default, unless a condition gives White and Black to different players.
        games_per_cell: Its own number of games under each condition.
        random_moves: By condition, the share of the counted side's moves that are made at random.
        attributes: Your own labels, such as `{"style": "open"}`, by which the report groups starts.

    Example:
        >>> import tabiya
        >>> sicilian = tabiya.Start(name="Sicilian", moves="e4 c5", side="black")
        >>> tabiya.Start(remove="N+P").name
        'N+P'
    """

    name: Name
    moves: str = ""
    fen: str | None = None
    book: Word | None = None
    opening: Name | None = None
    pick: Name | None = None
    separate: bool = False
    variations: bool = False
    plies: int | None = Field(None, ge=1)
    remove: RemovedPieces | None = None
    bundles: int | None = Field(None, ge=1, le=MAX_STARTS_PER_FAMILY)
    placements: int | None = Field(None, ge=1, le=MAX_STARTS_PER_FAMILY)
    best_of: Name | None = None
    aim: Literal["even"] | None = None
    refine: bool | None = None
    side: ColourName = "white"
    family: Name = DEFAULT_FAMILY
    both_colours: bool = False
    games_per_cell: GameCount | None = None
    random_moves: dict[Name, Annotated[float, Field(gt=0, le=1)]] = Field({})
    attributes: Attributes = Field({})
    lines: tuple[Opening, ...] = ()  # Not a key: `with_lines` fills it in.

    @model_validator(mode="before")
    @classmethod
    def _add_default_name(cls, keys: Any) -> Any:
        if not isinstance(keys, dict) or "name" in keys:
            return keys
        name = keys.get("opening") or keys.get("pick") or PurePath(str(keys.get("book", ""))).stem
        if isinstance(removed := keys.get("remove"), dict):
            sides = get_args(ColourName)[:: -1 if keys.get("side") == "black" else 1]
            own, other = (removed.get(side) for side in sides)
            removed = f"{own or NOTHING} v {other}" if other else own or NOTHING
        name = name or removed or ("bundles" if "bundles" in keys else None)
        return {"name": name, **keys} if name else keys

    @model_validator(mode="after")
    def _check_one_source(self) -> Self:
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
    def counted_side(self) -> str:
        """Whose result counts, in words."""
        return army_of(self.side) if self.both_colours else self.side.title()

    @property
    def labelled(self) -> LabelledStart:
        """All by which it may be put in a group."""
        attributes = start_attributes(self.attributes, self.handicap)
        return LabelledStart(self.family, self.name, self.counted_side, attributes)

    @property
    def handicap(self) -> Handicap | None:
        """The missing pieces, if all its positions lack the same ones and have no forced moves."""
        if any(line.moves or not line.fen for line in self.lines):
            return None
        return common_handicap((line.fen, colour_named(self.side)) for line in self.lines)


class Condition(Settings):
    """Who plays whom: one of a spec's `[[conditions]]`. Every start is played under each.

    Give `white` and `black`, or `match`, or `odds`. Players are named as in the spec's `players`.

    Args:
        name: Its name in the report.
        white: The player of White.
        black: The player of Black.
        match: Two players, who play each position twice with the colours swapped. The result
            counts for the first.
        odds: Two players, of whom the first always has the army whose result counts.
        games_per_cell: Its own number of games for each start. A start's own number comes first.

    Example:
        >>> import tabiya
        >>> tabiya.Condition(name="new against old", match=["new", "old"]).players
        ['new', 'old']
    """

    name: Name
    white: Name | None = None
    black: Name | None = None
    match: TwoPlayers | None = None
    odds: TwoPlayers | None = None
    games_per_cell: GameCount | None = None

    @model_validator(mode="after")
    def _check_two_players(self) -> Self:
        if self.match and (self.white or self.black):
            raise ValueError("a match swaps the colours. Remove white and black, or match")
        if self.odds and (self.white or self.black or self.match):
            raise ValueError("odds names both players. Remove white, black and match, or odds")
        if len(self.players) < 2:
            raise ValueError('name the players: white and black, or match = ["a", "b"]')
        return self

    @property
    def players(self) -> list[str]:
        """White and Black, or the player whose result counts and the opponent."""
        return self.match or self.odds or [name for name in (self.white, self.black) if name]


class Spec(Settings):
    """A study: its starts, each played under each of its conditions. It mirrors a TOML spec.

    Pass it to `run_study`, `plan_study` or `register_study`. A mistake in one part raises
    `InputError` at once. Moves, books, and whether the parts fit each other are checked by those
    functions, which take relative paths from the current folder. Any part may be given as a dict.

    Args:
        format: The version of the spec format. Leave it out in Python.
        title: The title of the report.
        about: The name of the start that the study asks about. The answer then begins with it.
        seed: All randomness comes from it.
        games_per_cell: The games of each start under each condition.
        games_per_block: The games of each cell in one block of the schedule.
        allocation: "even", or "adaptive" to spend more games on the starts that may be the best.
        compare_pairs: Whether the report compares every two starts of a family.
        alpha: The level at which the hypotheses are tested.
        rules: The `Rules` of every game.
        players: A `PlayerSpec` for each name that the conditions use.
        conditions: A list of `Condition`.
        starts: A list of `Start`. By default, the initial position.
        hypotheses: A list of `Hypothesis`.
        sprt: Such as `{"elo0": 0, "elo1": 5}`: stop a match once a sequential test is decided.
        stop: Such as `{"margin": 0.02, "confidence": 0.95}`: stop an adaptive study once its
            leader is that close to the best.
        complexity: The `engine`, `positions`, `nodes` and `lines` for `measure_complexity`.

    Example:
        >>> import tabiya
        >>> spec = tabiya.Spec(
        ...     title="Is 1.g4 as bad as they say?",
        ...     players={"club": tabiya.PlayerSpec(engine="stockfish", elo=1500, nodes=3000)},
        ...     conditions=[tabiya.Condition(name="1500", white="club", black="club")],
        ...     starts=[tabiya.Start(name=f"1.{move}", moves=move) for move in ("e4", "g4")],
        ... )
        >>> report = tabiya.run_study(spec, "g4-study")  # doctest: +SKIP
    """

    format: int = Field(default_factory=lambda: formats.SPEC.version)
    title: Name = "Opening study"
    about: Name | None = None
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
        """The names of the conditions, in order."""
        return [condition.name for condition in self.conditions]

    @property
    def families(self) -> dict[str, list[Start]]:
        """The starts of each family, by its name."""
        families: dict[str, list[Start]] = {}
        for start in self.starts:
            families.setdefault(start.family, []).append(start)
        return families

    @property
    def evaluation_families(self) -> set[str]:
        """The families with a `best_of` start, which are played after the survey of the others."""
        return {start.family for start in self.starts if start.best_of}

    @property
    def aims_at_even(self) -> bool:
        """Whether a survey looks for the fairest handicap, and not for the highest score."""
        return any(start.aim for start in self.starts)

    @property
    def refines(self) -> bool:
        """Whether that survey refines its search by the results."""
        return any(start.refine for start in self.starts)

    @property
    def is_one_match(self) -> bool:
        """Whether it has one start, which may be a whole book, and one match as its condition."""
        return len(self.starts) == len(self.conditions) == 1 and bool(self.conditions[0].match)

    @property
    def is_sequential(self) -> bool:
        """Whether results decide how many games a cell gets."""
        return self.allocation == "adaptive" or self.sprt is not None

    def families_of(self, hypothesis: Hypothesis) -> list[str]:
        """List the families that hold a hypothesis's starts, or the one that it names."""
        if hypothesis.group:
            return list(dict.fromkeys(each.start.family for each in self.groups_of(hypothesis)))
        named = {name for name in (hypothesis.start, hypothesis.against) if name}
        return [
            family
            for family, starts in self.families.items()
            if hypothesis.family in (None, family) and named <= {start.name for start in starts}
        ]

    def groups_of(self, hypothesis: Hypothesis) -> list[ComparedStart]:
        """List the starts of the two groups that a hypothesis compares."""
        starts = [s.labelled for s in self.starts if hypothesis.family in (None, s.family)]
        return compared_starts(starts, hypothesis.group or {}, hypothesis.against_group)


def upgraded_spec(document: formats.Document) -> formats.Document:
    """Bring a spec from a file, a run or a protocol up to date. With no `format`, it is 1.

    A file may leave out keys that have defaults, and a run or a protocol spells them out. Each
    upgrade step must give both the same meaning, or the run would not resume from its file.
    """
    version = document.get("format", formats.FIRST_VERSION)
    return formats.SPEC.upgraded(document, version) | {"format": formats.SPEC.version}
