"""The tables of a spec that say what will be tested, and when to stop."""

import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from tabiya.play.settings import EngineCommand
from tabiya.play.validation import Settings, or_else_say
from tabiya.runtime import defaults
from tabiya.study.design.limits import MAX_ATTRIBUTES, MAX_GAMES_PER_CELL, MAX_NAME_LENGTH

MAX_SPRT_ELO = 100  # Far beyond this, no pair scores could have the normalised Elo asked for.
MODEL_TERMS = ("condition", "start", "interaction", "trend")
GROUP_TESTS = ("groups", "groups_change")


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
ErrorRate = Annotated[float, Field(gt=0, lt=0.5)]
Attribute = str | bool | float
Attributes = Annotated[
    dict[Name, Attribute],
    Field(max_length=MAX_ATTRIBUTES),
    or_else_say(
        f"give a table of up to {MAX_ATTRIBUTES} texts, numbers and true or false: "
        '{ style = "open" }'
    ),
]


class Hypothesis(Settings):
    """A claim that a study tests: one of a spec's `[[hypotheses]]`.

    Its test is confirmatory if the study was registered with `register_study` and kept to its
    protocol. The p-values of all hypotheses are corrected together, by Holm's method.

    Args:
        name: The claim in words.
        test: "condition" or "start" tests whether that matters. "interaction" tests whether the
            starts compare differently under different conditions, and "trend" whether they do so
            steadily from the first condition to the last. "against_rest" compares `start` with the
            rest of its family, and "relative_change" tests whether that gap changes from the first
            condition to the last. "difference" compares `start` with `against`. "complexity" tests
            whether the starts' relative changes follow their complexity index. "groups" compares
            `group` with `against_group`, and "groups_change" tests whether that gap changes from
            the first condition to the last.
        family: The family of starts that is tested. It is needed if several could be meant,
            except that groups are by default taken from all families.
        start: The name of the start that the claim is about.
        against: The name of the other start, for "difference".
        group: The attributes that the starts of a group have, such as `{"gambit": True}`. The
            start's `family` counts as one.
        against_group: Those of the other group. By default it is all the other starts.
        effects: For groups, "random" takes the starts as a sample of their kind, so that the claim
            is about the kind. "fixed" makes it about these starts alone. The default is "random".
        condition: The one condition under which "difference" or "groups" is tested, if not all.
        outcome: Whether to test the "score", or the share of games that are a "win".
        direction: "either" for a two-sided test, or "above" or "below" for a one-sided one.
        check_power_at: Numbers of games a cell at which the report checks the test's power.

    Example:
        >>> import tabiya
        >>> claim = tabiya.Hypothesis(
        ...     name="1.g4 is worse", test="against_rest", start="1.g4", direction="below"
        ... )
    """

    name: Name
    test: Literal[
        "condition",
        "start",
        "interaction",
        "trend",
        "against_rest",
        "relative_change",
        "difference",
        "complexity",
        "groups",
        "groups_change",
    ]
    family: Name | None = None
    start: Name | None = None
    against: Name | None = None
    group: Attributes | None = None
    against_group: Attributes | None = None
    effects: Literal["random", "fixed"] | None = None
    condition: Name | None = None
    outcome: Literal["score", "win"] = "score"
    direction: Literal["either", "above", "below"] = "either"
    check_power_at: list[GameCount] = Field([], max_length=20)

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        is_difference = self.test == "difference"
        is_about_a_start = is_difference or self.test in ("against_rest", "relative_change")
        needed = {"start": is_about_a_start, "against": is_difference}
        allowed = needed | {
            **dict.fromkeys(("group", "against_group", "effects"), self.test in GROUP_TESTS),
            "condition": is_difference or self.test == "groups",
            "check_power_at": is_about_a_start and not is_difference,
            "direction": self.test not in MODEL_TERMS,
        }
        given = self.model_dump(exclude_defaults=True)
        for key, is_allowed in allowed.items():
            if needed.get(key) and key not in given:
                raise ValueError(f'the test "{self.test}" needs {key}, a start\'s name. Add it')
            if key in given and not is_allowed:
                raise ValueError(f'the test "{self.test}" takes no {key}. Remove it')
        if self.test in GROUP_TESTS and not self.group:
            raise ValueError(
                f'the test "{self.test}" needs a group. Add group = {{ gambit = true }}'
            )
        if is_difference and self.start == self.against:
            raise ValueError("start and against are the same. Name two starts")
        return self


class Sprt(Settings):
    """A sequential probability ratio test of a match: is the gain `elo0`, or `elo1`?"""

    elo0: float = Field(0, ge=-MAX_SPRT_ELO, le=MAX_SPRT_ELO)
    elo1: float = Field(5, ge=-MAX_SPRT_ELO, le=MAX_SPRT_ELO)
    alpha: ErrorRate = 0.05
    beta: ErrorRate = 0.05
    scale: Literal["normalised", "logistic"] = "normalised"

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.elo0 >= self.elo1:
            raise ValueError("elo0 must be less than elo1. Try 0 and 5")
        return self


class Stop(Settings):
    """An adaptive study may end once its leader is within `margin` of the best start."""

    margin: float = 0.02
    confidence: float = Field(0.95, ge=0.5, lt=1)

    @model_validator(mode="after")
    def _check_margin(self) -> Self:
        if not 0 <= self.margin <= 0.5:
            raise ValueError("margin is a share from 0 to 0.5. Write 0.02 for two points")
        return self


class Complexity(Settings):
    """The engine and the sample from which each start's complexity index is computed."""

    engine: EngineCommand = defaults.ENGINE
    positions: int = Field(500, ge=40, le=100_000)  # For each start.
    nodes: int = Field(200_000, ge=1000, lt=2**63)
    lines: int = Field(12, ge=2, le=256)
