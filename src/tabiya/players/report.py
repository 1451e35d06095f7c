"""Tell a player where they gain and lose points beside their peers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from tabiya.decisions.player_names import PlayerNames
from tabiya.engines.analysis import AnalysisSettings, open_analyst
from tabiya.games.filters import Colour
from tabiya.games.library.reader import open_games
from tabiya.human.model import FittedAnalysis
from tabiya.players.moves.anchor import Anchor
from tabiya.players.moves.clock import TimeForfeits, clock_table, quick_mistakes
from tabiya.players.moves.comparison import compare_with_peers
from tabiya.players.moves.lessons import CHECK_DEPTH, finds_table, is_costly, lessons_table
from tabiya.players.moves.peers import Peers
from tabiya.players.moves.skills import games_to_tell, skills_table, trend_table
from tabiya.players.moves.valued_turns import prepare_valuing
from tabiya.players.openings.lines import spelled
from tabiya.players.openings.names import OpeningNames
from tabiya.players.openings.repertoire import Repertoire
from tabiya.players.pages.lessons import LESSONS_FILE
from tabiya.players.pages.report import report_page
from tabiya.players.selection import PlayerGames, Selection
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.report.tables import named_rows
from tabiya.runtime import defaults
from tabiya.runtime.errors import errors_at
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import takes_numpy_numbers
from tabiya.runtime.storage.files import PathName, as_paths
from tabiya.runtime.words import counted, listed

GAINS_TO_TELL = (0.1, 0.05)  # In points a game.
MASTER = 2400  # The rating from which a report warns that the quick search is too shallow.
_FOR_A_MASTER = (
    "At this level, the quick search takes many a deep move for a mistake, for peers too. So a "
    "skill may show a style more than a weakness. The lessons and finds are checked more deeply."
)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PlayerReport(Report):
    """One player's games, beside what peers would have done in the same positions.

    The tables are `skills`, which is its frame, `lessons`, `finds`, `repertoire`, `trend` and
    `games`. Where the games have clocks, there are also `clock` and `quick_mistakes`.

    Attributes:
        player: The player's name.
        summary: How many games were used, and which, in words.
        time_forfeits: How many of the `games` `ended` on time, and were `lost` and `won` so.
        games_to_tell: For a gain of 0.1 and of 0.05 points a game, how many games would likely
            show it in most skills. It is infinite if no number would.
        method: The engine and the model of peers.
        cautions: What limits the result.

    Example:
        >>> import tabiya
        >>> tabiya.report_player("ann.pgn").tables["lessons"]  # doctest: +SKIP
    """

    main_tables = ("skills", "lessons", "finds", "clock")
    other_tables = ("repertoire", "trend", "games", "quick_mistakes")
    pgn_files = (LESSONS_FILE,)

    player: str
    summary: str
    time_forfeits: TimeForfeits
    games_to_tell: dict[float, float]
    method: dict[str, str]
    cautions: list[str]

    def _page(self) -> Page:
        return report_page(self)


@takes_numpy_numbers
def report_player(
    games: PathName | Iterable[PathName],
    out: PathName | None = None,
    *,
    player: str | Sequence[str] | None = None,
    rating: int | None = None,
    speeds: str | Sequence[str] = (),
    colour: Colour | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    max_games: int = defaults.PLAYER_GAMES,
    engine: str | Sequence[str] = defaults.ENGINE,
    workers: int | Workers | None = None,
    cluster: str | None = None,
    encoding: str | None = None,
    time_control: str | None = None,
    pool: str | None = None,
) -> PlayerReport:
    """Say where a player gains and loses points beside peers, and what they can learn.

    Args:
        games: PGN files, which may be compressed, a folder of them, or a library.
        out: A folder for the page, its tables and figures, and the lessons as PGN. By default,
            nothing is written.
        player: The player's name, or their several names. It may be left out if one player is in
            nearly every game.
        rating: One to use in place of the player's own, for the peers and the forecasts.
        speeds: Use only games of these speeds, such as "rapid".
        colour: Use only the games as "white", or as "black".
        since: The first day of the games to use.
        until: The last day.
        max_games: The most games to use. The newest are taken, and are analysed first.
        engine: The UCI engine's name, its path, or its command as a list.
        workers: How many processes analyse, or a `Workers`. By default, one for each core.
        cluster: The address of a Dask scheduler, to analyse there.
        encoding: Of PGN files, such as "cp1251". By default UTF-8, or else Windows-1252.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".
        pool: Whose ratings these are, such as "fide" or "chess.com". By default, the tags say.

    Returns:
        The points a game that each skill gains or loses, the lessons, and the repertoire.

    Example:
        >>> import tabiya
        >>> report = tabiya.report_player("club.pgn", player="Ann")  # doctest: +SKIP
        >>> report.to_frame().query("finding")  # doctest: +SKIP
    """
    workers, paths = Workers.of(workers, cluster), as_paths(games)
    PlayerReport.check_out(out, *paths)
    selection = Selection.of(colour, speeds, since, until, max_games)
    settings, peers = prepare_valuing(engine), Peers.load()
    with (
        open_games(paths, workers, encoding, time_control, pool) as library,
        errors_at(listed(list(map(str, paths)))),
    ):
        own = PlayerGames.of(library, PlayerNames.find(library, player), selection, rating)
    repertoire = Repertoire.of(own, OpeningNames.load())
    with open_analyst(settings, workers) as analyst:
        anchor = Anchor.of(own, analyst, peers)
        decisions, totals = compare_with_peers(anchor.applied(own.batch), analyst, peers)
        lessons = lessons_table(decisions, own, analyst)
        finds = finds_table(decisions, own, analyst)
    skills = skills_table(totals, anchor.overall_error)
    tables = {
        "skills": skills,
        "lessons": lessons,
        "finds": finds,
        "repertoire": _with_mistakes(repertoire, decisions, lessons),
        "trend": trend_table(totals, own.sides, anchor.overall_error),
        "games": _games_table(repertoire.sides, totals),
    }
    if len(clock := clock_table(decisions)):
        tables |= {"clock": clock, "quick_mistakes": quick_mistakes(decisions, own)}
    return PlayerReport(
        tables=tables,
        player=own.name,
        summary=f"{own.summary()}.{_score_in_words(repertoire.sides)}",
        time_forfeits=TimeForfeits.of(own.sides, decisions),
        games_to_tell={gain: games_to_tell(skills, gain) for gain in GAINS_TO_TELL},
        method=_method(anchor, settings, peers),
        cautions=[*own.cautions, *_model_cautions(own, anchor, settings, peers)],
    ).save(out)


def _with_mistakes(
    repertoire: Repertoire, decisions: pd.DataFrame, lessons: pd.DataFrame
) -> pd.DataFrame:
    """Add to the tree the usual number of a game's first costly move, and any repeated mistake."""
    costly = decisions[is_costly(decisions)].groupby("side")["ply"].min()
    first_costly = ((costly + 1) // 2).reindex(repertoire.sides.index).fillna(np.inf)
    tree, usual, repeated = repertoire.tree(), [], []
    for row in named_rows(tree):
        games = repertoire.games_after(row.colour, tuple(row.moves.split()))
        usual.append(first_costly[games.index].quantile(0.5, interpolation="lower"))
        repeated.append(_repeated_mistake(lessons, set(games["number"].astype(str))))
    usual_move = pd.Series(usual).replace(np.inf, np.nan)
    return tree.assign(first_costly_move=usual_move, repeated_mistake=repeated)


def _repeated_mistake(lessons: pd.DataFrame, games: set[str]) -> str:
    for lesson in named_rows(lessons[lessons["times"] > 1]):
        if len(games & set(lesson.games.split())) > 1:
            return spelled((lesson.played,), lesson.fen)[0]
    return ""


def _games_table(sides: pd.DataFrame, totals: pd.DataFrame) -> pd.DataFrame:
    columns = ["game", "date", "colour", "opponent", "rating", "opponent_rating", "points"]
    games = sides.assign(
        game=sides["number"],
        opponent_rating=sides["opponent_rating"].where(sides["knows_opponent"]),
    )
    by_skill = totals.pivot_table("gain", "side", "skill", sort=False)
    named = by_skill.rename(columns=lambda skill: f"gain_{skill.replace(' ', '_')}")
    return games[[*columns, "expected", "termination"]].join(named)


def _score_in_words(sides: pd.DataFrame) -> str:
    if (scored := sides[sides["points"].notna() & sides["knows_opponent"]]).empty:
        return ""
    return (
        f" Scored {scored['points'].sum():g} of {len(scored):,}, where the ratings predict "
        f"{scored['expected'].sum():,.1f}."
    )


def _method(anchor: Anchor, settings: AnalysisSettings, peers: Peers) -> dict[str, str]:
    method = {
        "Analysis": f"{settings}, for every legal move. Lessons and finds are checked at depth "
        f"{CHECK_DEPTH}.",
        "Peers": f"A model of people's moves, fitted to lose as many points as real players did in "
        f"{peers.card.player_games:,} games.",
    }
    if anchor.opponents:
        method["Tuning"] = (
            f"Where data are few, the model is asked at a rating {anchor.shift:+z.0f} from the "
            "player's. That corrects the model, and says nothing of the player."
        )
    return method


def _model_cautions(
    own: PlayerGames, anchor: Anchor, settings: AnalysisSettings, peers: Peers
) -> Iterator[str]:
    if own.rating >= MASTER:
        yield _FOR_A_MASTER
    if uncovered := anchor.is_uncovered.sum():
        remedy = (
            f"So the peers were tuned to play as well as the opponents did in {anchor.opponents} "
            "of them."
            if anchor.opponents
            else "The opponents cannot stand in for such data, so the intervals are wider."
        )
        lack = "the model has few data on this pool, speed or rating"
        yield f"In {counted(uncovered, 'game')}: {lack}. {remedy}"
    if FittedAnalysis.of(settings) != peers.card.analysis:
        yield (
            f"The peers were fitted to {peers.card.analysis}, and are measured by {settings} here."
        )
