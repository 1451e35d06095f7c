"""What a study is: players, conditions and starts. `spec_file` reads one from TOML."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from tabiya.play.game import Game
from tabiya.play.settings import PlayerSpec, Rules, Settings
from tabiya.play.starts import Opening
from tabiya.runtime.errors import InputError, suggestion
from tabiya.study.design.limits import MAX_GAMES_PER_CELL, MAX_NAME_LENGTH, check_size

SPEC_FORMAT = 1
DEFAULT_FAMILY = "starts"

Side = Literal["white", "black"]


def _number_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _one_line(text: str) -> str:
    if not text.strip() or any(unicodedata.category(letter) == "Cc" for letter in text):
        raise ValueError("a name must be one line of text, and not blank")
    return text.strip()


Name = Annotated[
    str,
    Field(max_length=MAX_NAME_LENGTH),
    BeforeValidator(_number_as_text),
    AfterValidator(_one_line),
]
GameCount = Annotated[int, Field(ge=1, le=MAX_GAMES_PER_CELL)]


class Start(Settings):
    name: Name
    moves: str = ""
    fen: str | None = None
    side: Side = "white"
    family: Name = DEFAULT_FAMILY
    both_colours: bool = False
    games_per_cell: GameCount | None = None

    @cached_property
    def opening(self) -> Opening:
        return Opening.parse(self.fen, self.moves)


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
    rules: Rules = Rules()
    players: dict[Name, PlayerSpec] = Field(min_length=1)
    conditions: list[Condition] = Field(min_length=1)
    starts: list[Start] = Field([Start(name="initial position")], min_length=1)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        check_size((s.family, s.name, c.name) for s in self.starts for c in self.conditions)
        _refuse_repeats(f'two conditions are named "{c.name}"' for c in self.conditions)
        _refuse_repeats(f'two starts in "{s.family}" are named "{s.name}"' for s in self.starts)
        for condition in self.conditions:
            self._check_players(condition)
        for start in self.starts:
            self._check_playable(start)
        return self

    @property
    def seated_players(self) -> dict[str, PlayerSpec]:
        """The players that some condition uses."""
        return {name: self.players[name] for each in self.conditions for name in each.players}

    def _check_players(self, condition: Condition) -> None:
        place = f'condition "{condition.name}"'
        for name in condition.players:
            if name not in self.players:
                hint = suggestion(name, self.players)
                raise InputError(f'{place}: there is no player "{name}". {hint}')
        first, second = (self.players[name] for name in condition.players)
        alike = (first.engine, first.options) == (second.engine, second.options)
        if self.rules.processes == "shared" and first.engine and second.engine and not alike:
            raise InputError(
                f"{place}: one process cannot play both sides, since their engines or options "
                'differ. Set processes = "separate" under [rules].'
            )

    def _check_playable(self, start: Start) -> None:
        try:
            game = Game(Opening(start.opening.fen), self.rules)
        except InputError as error:
            raise InputError(f'start "{start.name}": {error}') from None
        ending = game.ending()
        for move in start.opening.moves:
            if ending:
                break
            game.push(game.board.parse_uci(move))
            ending = game.ending()
        if ending:
            last = f" with {game.san[-1]} (ply {len(game.san)})" if game.san else ""
            raise InputError(
                f'start "{start.name}": the game is over{last} by {ending.termination}, '
                "before the players move. Shorten the start, or change [rules]."
            )


def _refuse_repeats(complaints: Iterable[str]) -> None:
    for complaint, count in Counter(complaints).items():
        if count > 1:
            raise InputError(f"{complaint}. Rename one.")
