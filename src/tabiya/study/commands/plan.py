"""Plan a study: what its size can show, how many games a goal needs, and how long it takes."""

from collections.abc import Sequence
from dataclasses import dataclass

from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_count, parameter, takes_numpy_numbers
from tabiya.runtime.storage.files import PathName
from tabiya.stats.power import StudySize
from tabiya.study.analysis.plan import PlanAnalysis, PlanGoal, analyse_plan
from tabiya.study.design.limits import MAX_CONDITIONS, MAX_GAMES_PER_CELL, MAX_STARTS_PER_FAMILY
from tabiya.study.design.schedule import cells_of
from tabiya.study.design.spec import Spec
from tabiya.study.design.spec_file import SpecFile, load_spec
from tabiya.study.pages.plan import plan_page
from tabiya.study.runs.trial import time_trial


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PlanReport(Report):
    """What a study of some size can show, and how long it takes. Its frame is the table `power`.

    Attributes:
        analysis: The size and the goal that were planned for, and the estimated time.
        spec: The spec that was planned, if one was given.

    Example:
        >>> import tabiya
        >>> tabiya.plan_study(starts=4, conditions=2, games_per_cell=100).analysis.size.games
        (100, 100)
    """

    main_tables = ("power", "leader", "time")
    other_tables = ("power_curves", "leader_curves")

    analysis: PlanAnalysis
    spec: Spec | None

    def _page(self) -> Page:
        return plan_page(self.analysis, self.spec)


@takes_numpy_numbers
def plan_study(
    spec: PathName | None = None,
    out: PathName | None = None,
    *,
    starts: int | None = None,
    conditions: int | None = None,
    games_per_cell: int | None = None,
    mean: float = defaults.PLAN_MEAN_SCORE,
    draw_rate: float = 0.0,
    sds: Sequence[float] = defaults.PLAN_SDS,
    effects: Sequence[float] = defaults.PLAN_EFFECTS,
    top: int = defaults.PLAN_SHORTLIST,
    target: float = defaults.PLAN_TARGET,
    alpha: float | None = None,
    trial_games: int = defaults.PLAN_TRIAL_GAMES,
    workers: int | Workers | None = None,
) -> PlanReport:
    """Work out a study's power and its chance of finding the best start, before any game.

    Scores, effects and chances are shares, so 8 points is 0.08.

    Args:
        spec: A spec's file or a preset's name. Without it, give `starts` and `conditions`.
        out: The folder for the report. Without it, nothing is written or drawn.
        starts: The number of starts, if there is no spec.
        conditions: The number of conditions, if there is no spec.
        games_per_cell: The games of each start under each condition, in place of the spec's.
        mean: The mean of the starts' true scores, which are taken as normally distributed.
        draw_rate: The share of games that are drawn.
        sds: The standard deviations of the true scores to plan for.
        effects: The differences in score that the tests should detect.
        top: The length of a shortlist that should hold the best start.
        target: The wanted chance of finding the best start, and the wanted power.
        alpha: The level of the tests, in place of the spec's.
        trial_games: How many games to time under each condition of a spec. With 0, none are played.
        workers: How many processes play them. By default there is one for each core.

    Returns:
        The power of each test, the games that the target needs, and for a spec its running time.

    Example:
        >>> import tabiya
        >>> power = tabiya.plan_study(starts=10, effects=[0.08]).to_frame().set_index("test")
        >>> int(power.loc["four cells", "games_needed"])
        1215
    """
    workers = Workers.of(workers)
    PlanReport.check_out(out)
    check_count("starts", starts, MAX_STARTS_PER_FAMILY)
    check_count("conditions", conditions, MAX_CONDITIONS)
    check_count("games_per_cell", games_per_cell, MAX_GAMES_PER_CELL)
    check_count("top", top)
    check_count("trial_games", trial_games or None, 1000)
    shares = {
        "mean": [mean],
        "sds": sds,
        "effects": effects,
        "target": [target],
        "alpha": [defaults.PLAN_ALPHA if alpha is None else alpha],
    }
    _check_shares(shares, mean, draw_rate)
    variance = mean * (1 - mean) - draw_rate / 4
    goal = PlanGoal(mean, draw_rate, sorted(set(sds)), sorted(set(effects)), top, target)
    if spec is None:
        starts, conditions = starts or defaults.PLAN_STARTS, conditions or defaults.PLAN_CONDITIONS
        games = (games_per_cell or defaults.PLAN_GAMES_PER_CELL,) * conditions
        size = StudySize(starts, games, variance, alpha or defaults.PLAN_ALPHA)
        plan = analyse_plan(size, goal, None)
        return PlanReport(tables=plan.tables, analysis=plan, spec=None).save(out)
    if starts or conditions:
        raise InputError(f"{spec} gives the starts and the conditions. Leave those options out.")
    file = load_spec(spec)
    rounds = games_per_cell or file.spec.games_per_cell
    size = StudySize(*_largest_family(file, rounds), variance, alpha or file.spec.alpha)
    trial = time_trial(file, rounds, trial_games, workers) if trial_games else None
    plan = analyse_plan(size, goal, trial)
    return PlanReport(tables=plan.tables, analysis=plan, spec=file.spec).save(out)


def _check_shares(shares: dict[str, Sequence[float]], mean: float, draw_rate: float) -> None:
    for name, values in shares.items():
        if not values or not all(0 < value < 1 for value in values):
            given = ", ".join(f"{value:g}" for value in values) or "missing"
            raise InputError(
                f"{parameter(name)} is {given}. Give a share between 0 and 1: 0.03 for 3 points."
            )
    if not 0 <= draw_rate < 2 * min(mean, 1 - mean):
        raise InputError(
            f"{parameter('draw_rate')} is {draw_rate:g}. With a mean of {mean:g}, give a share "
            f"from 0 to under {2 * min(mean, 1 - mean):g}."
        )


def _largest_family(file: SpecFile, rounds: int) -> tuple[int, tuple[float, ...]]:
    """Give the largest family's number of starts, and its smallest cell under each condition."""
    starts = max(file.spec.families.values(), key=len)
    cells = [cell for cell in cells_of(file.spec) if cell.start.family == starts[0].family]
    return len(starts), tuple(
        min(cell.games_in(rounds) for cell in cells if cell.condition.name == name)
        for name in file.spec.condition_names
    )
