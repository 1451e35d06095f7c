"""The skills, and which moves count under each. The model of peers is fitted to these rules.

No rule looks at what was played or at how the game went on, or peers could not be held to it too.
"""

from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from tabiya.decisions.turns import Turns
from tabiya.players.moves.valued_turns import ValuedTurns
from tabiya.rules.position import KING, KNIGHT

OPENING_PLIES = 24
ENDGAME_PIECES = 6  # Of both sides, without kings and pawns. Lichess draws the line here too.
CLEAR_CP = 150  # A clear lead, and a loss that a shallow search can put down to a tactic.
LITTLE_TIME = 0.15  # Of the clock at the start.


class Skill(StrEnum):
    """The three phases divide all moves among them. The other skills cut across the phases."""

    OVERALL = "all moves"
    OPENING = "opening"
    MIDDLEGAME = "middlegame"
    ENDGAME = "endgame"
    CONVERTING = "converting"
    DEFENDING = "defending"
    TACTICS_MISSED = "tactics missed"
    TACTICS_ALLOWED = "tactics allowed"
    LITTLE_TIME = "little time"


PHASES = (Skill.OPENING, Skill.MIDDLEGAME, Skill.ENDGAME)


def phases_of(turns: Turns) -> NDArray[np.str_]:
    pieces = turns.positions["pieces"][:, KNIGHT:KING].astype(np.uint64)
    is_endgame = np.bitwise_count(pieces).sum(1) <= ENDGAME_PIECES
    is_opening = turns.ply < OPENING_PLIES
    return np.select([is_endgame, is_opening], [Skill.ENDGAME, Skill.OPENING], Skill.MIDDLEGAME)


def has_little_time(turns: Turns) -> NDArray[np.bool_]:
    return np.asarray(turns.clocks_s[:, 1] < LITTLE_TIME * turns.context.base_s)


def turns_under(valued: ValuedTurns) -> NDArray[np.bool_]:
    """Say which turns call for each `Skill`. (turns, skills)"""
    phases, has_tactic = phases_of(valued.turns), valued.gift_cp >= CLEAR_CP
    masks = {
        Skill.OVERALL: np.ones(len(phases), bool),
        **{phase: phases == phase for phase in PHASES},
        Skill.CONVERTING: valued.best_cp >= CLEAR_CP,
        Skill.DEFENDING: valued.best_cp <= -CLEAR_CP,
        Skill.TACTICS_MISSED: has_tactic,
        Skill.TACTICS_ALLOWED: ~has_tactic,
        Skill.LITTLE_TIME: has_little_time(valued.turns),
    }
    return np.column_stack([masks[skill] for skill in Skill])


def moves_under(valued: ValuedTurns) -> NDArray[np.bool_]:
    """Say which moves' costs each `Skill` is charged with. (turns, width, skills)"""
    is_tactics = np.isin(list(Skill), [Skill.TACTICS_MISSED, Skill.TACTICS_ALLOWED])
    is_blunder = valued.loss_cp >= CLEAR_CP
    return np.asarray(turns_under(valued)[:, None] & (is_blunder[..., None] | ~is_tactics))
