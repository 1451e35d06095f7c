"""What the pages call the skills, and how they write a share and a number of points."""

from tabiya.players.moves.situations import Skill
from tabiya.report.tables import number

SHARE = number(".0f", 100)
EDGE = number("+z.0f", 100)
GAIN = number("+z.2f")

LABELS = {
    Skill.OVERALL: "All moves",
    Skill.OPENING: "Opening",
    Skill.MIDDLEGAME: "Middlegame",
    Skill.ENDGAME: "Endgame",
    Skill.CONVERTING: "When ahead",
    Skill.DEFENDING: "When behind",
    Skill.TACTICS_MISSED: "Punishing mistakes",
    Skill.TACTICS_ALLOWED: "Avoiding blunders",
    Skill.LITTLE_TIME: "With little time",
}
# What the player does, after their name, as a weakness and as a strength.
DEEDS = {
    Skill.OVERALL: ("makes weaker moves overall", "makes stronger moves overall"),
    Skill.OPENING: ("plays the opening worse", "plays the opening better"),
    Skill.MIDDLEGAME: ("plays the middlegame worse", "plays the middlegame better"),
    Skill.ENDGAME: ("plays the endgame worse", "plays the endgame better"),
    Skill.CONVERTING: ("lets a lead slip more", "keeps a lead better"),
    Skill.DEFENDING: ("defends worse", "defends better"),
    Skill.TACTICS_MISSED: (
        "lets more of the opponent's mistakes go unpunished",
        "punishes the opponent's mistakes better",
    ),
    Skill.TACTICS_ALLOWED: ("blunders more", "blunders less"),
    Skill.LITTLE_TIME: ("plays worse with little time", "plays better with little time"),
}
