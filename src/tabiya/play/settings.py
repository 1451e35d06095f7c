"""The rules and the players of a game, as a spec writes them."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from tabiya.engines.limits import Limit
from tabiya.engines.options import OptionValue
from tabiya.nets.store import MAX_NODES

MAX_PLIES = 10_000
MAX_DEPTH = 245  # Stockfish's own limit.

_CLOCK = re.compile(r"\s*([0-9]*\.?[0-9]+)\s*(?:\+\s*([0-9]*\.?[0-9]+)\s*)?")


class Settings(BaseModel):
    """A table of a spec: unknown keys are mistakes, and no value is coerced."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class WinAdjudication(Settings):
    """Both players have agreed for `moves` moves each that one side is `cp` ahead."""

    cp: int = Field(600, ge=1)
    moves: int = Field(3, ge=1, le=MAX_PLIES)


class DrawAdjudication(Settings):
    """Both players have scored the game within `cp` of level for `moves` moves each."""

    cp: int = Field(10, ge=0)
    moves: int = Field(8, ge=1, le=MAX_PLIES)
    from_move: int = Field(40, ge=1)


class Rules(Settings):
    game: Literal["chess", "chess960", "connect4"] = "chess"
    draws: Literal["claimed", "automatic"] = "claimed"
    max_plies: int = Field(400, ge=1, le=MAX_PLIES)
    at_cap: Literal["censor", "draw"] = "censor"
    position: Literal["history", "fen"] = "history"
    processes: Literal["separate", "shared"] = "separate"
    on_fault: Literal["retry", "forfeit"] = "retry"
    adjudicate_win: WinAdjudication | None = None
    adjudicate_draw: DrawAdjudication | None = None


def parse_clock(text: str) -> tuple[float, float]:
    """Read a time control as its base and its increment in seconds.

    >>> parse_clock("10+0.1")
    (10.0, 0.1)
    """
    if not (found := _CLOCK.fullmatch(text)) or float(found[1]) == 0:
        raise ValueError(f'"{text}" is not a clock. Write seconds plus increment, like "10+0.1"')
    return float(found[1]), float(found[2] or 0)


def _checked_clock(text: str) -> str:
    parse_clock(text)
    return text


Word = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]


class RandomOpening(Settings):
    """For `plies`, draw from the `best` moves with weight exp((cp − best cp) / temperature)."""

    plies: int = Field(10, ge=1, le=MAX_PLIES)
    best: int = Field(5, ge=2, le=256)
    temperature_cp: float = Field(120, ge=1)


class PlayerSpec(Settings):
    engine: Word | Annotated[list[Word], Field(min_length=1)] | None = None
    bot: Literal["random", "greedy"] | None = None
    net: Word | None = None
    search: Literal["gumbel", "puct"] | None = None
    random_opening: RandomOpening | None = None
    elo: int | None = None
    limiter: Literal["native", "seeded"] = "native"
    nodes: int | None = Field(None, ge=1, lt=2**63)
    depth: int | None = Field(None, ge=1, le=MAX_DEPTH)
    movetime_ms: int | None = Field(None, ge=1, lt=2**31)
    clock: Annotated[str, AfterValidator(_checked_clock)] | None = None
    timeout_s: float | None = Field(None, gt=0)
    options: dict[str, OptionValue] = {}

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        given = self.model_dump(exclude_defaults=True).keys()
        if self.bot:
            if extra := sorted(given - {"bot"}):
                raise ValueError(f"a bot takes no other keys. Remove {', '.join(extra)}")
        elif self.net:
            if extra := sorted(given - {"net", "nodes", "search", "random_opening"}):
                raise ValueError(
                    f"a network takes nodes, search and random_opening. Remove {', '.join(extra)}"
                )
            if (self.nodes or 0) > MAX_NODES:
                raise ValueError(f"a network searches up to {MAX_NODES:,} nodes. Give fewer")
        elif self.engine is None:
            raise ValueError(
                'say who plays: engine = "stockfish", net = "maia-1500" or bot = "random"'
            )
        elif self.search:
            raise ValueError("only a net takes search. Remove it")
        elif not (self.nodes or self.depth or self.movetime_ms or self.clock):
            raise ValueError("an engine needs a limit. Add nodes, depth, movetime_ms or clock")
        elif self.limiter == "seeded" and self.elo is None:
            raise ValueError("the limiter needs a strength. Add elo, or remove limiter")
        return self

    @property
    def limit(self) -> Limit:
        return Limit(self.nodes, self.depth, self.movetime_ms)

    def opening_at(self, free_plies: int) -> RandomOpening | None:
        """Give the random opening, if it still runs so many plies after the forced moves."""
        opening = self.random_opening
        return opening if opening and free_plies < opening.plies else None
