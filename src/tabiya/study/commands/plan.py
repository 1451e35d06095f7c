"""Plan a study: what its size can show, how many games a goal needs, and how long it takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError, errors_at
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_count, parameter, takes_numpy_numbers
from tabiya.runtime.storage.files import PathName
from tabiya.runtime.storage.outputs import RUN_FILE
from tabiya.stats.power import LARGEST_EFFECT, StudySize
from tabiya.study.analysis.pilot import read_pilot
from tabiya.study.analysis.plan import PlanAnalysis, PlanGoal, analyse_plan
from tabiya.study.design.limits import MAX_CONDITIONS, MAX_GAMES_PER_CELL, MAX_STARTS_PER_FAMILY
from tabiya.study.design.questions import Sprt
from tabiya.study.design.schedule import cells_of
from tabiya.study.design.spec import Spec
from tabiya.study.design.spec_file import load_spec
from tabiya.study.pages.plan import plan_page
from tabiya.study.runs.records import Records
from tabiya.study.runs.trial import pace_of, time_trial
from tabiya.study.sources.counts import read_counts
from tabiya.study.sources.run import run_data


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

    main_tables = ("power", "leader", "time", "sprt", "group_power")
    other_tables = ("power_curves", "leader_curves", "sprt_curves")

    analysis: PlanAnalysis
    spec: Spec | None

    def _page(self) -> Page:
        return plan_page(self.analysis, self.spec)


@takes_numpy_numbers
def plan_study(
    spec: PathName | Spec | None = None,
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
    sprt: tuple[float, float] | None = None,
    workers: int | Workers | None = None,
) -> PlanReport:
    """Work out a study's power and its chance of finding the best start, before any game.

    Scores, effects and chances are shares, so 8 points is 0.08.

    Args:
        spec: A spec's file, a preset's name or a `Spec`. Or else a pilot, as a run's folder or a
            CSV file of counts, in whose rates the effects are then planted. Without it, give
            `starts` and `conditions`.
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
        sprt: The two hypotheses of a sequential test, in normalised Elo, in place of the spec's.
        workers: How many processes play them. By default there is one for each core.

    Returns:
        The power of each test, the games that the target needs, and for a spec its running time.
        For a sequential test, the table `sprt` has its expected games and chance of passing.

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
    test = Sprt(elo0=sprt[0], elo1=sprt[1]) if sprt else None
    goal = PlanGoal(mean, draw_rate, sorted(set(sds)), sorted(set(effects)), top, target, test)
    if spec is None:
        starts, conditions = starts or defaults.PLAN_STARTS, conditions or defaults.PLAN_CONDITIONS
        games = (games_per_cell or defaults.PLAN_GAMES_PER_CELL,) * conditions
        size = StudySize(starts, games, goal.variance, alpha or defaults.PLAN_ALPHA)
        plan, planned = analyse_plan(size, goal, None), None
    elif starts or conditions:
        raise InputError(
            "The spec or pilot gives the starts and the conditions. Leave those options out."
        )
    elif not isinstance(spec, Spec) and _is_pilot(Path(spec)):
        plan, planned = _from_pilot(Path(spec), goal, games_per_cell, alpha, workers)
    else:
        planned = (file := load_spec(spec)).spec
        rounds = games_per_cell or planned.games_per_cell
        size = StudySize(*_largest_family(planned, rounds), goal.variance, alpha or planned.alpha)
        trial = time_trial(file, rounds, trial_games, workers) if trial_games else None
        plan = analyse_plan(size, goal._replace(sprt=test or planned.sprt), trial, planned)
    if test and planned and not planned.is_one_match:
        raise InputError(
            f"{parameter('sprt')} plans one match, and this spec is none. Leave one out."
        )
    return PlanReport(tables=plan.tables, analysis=plan, spec=planned).save(out)


def _is_pilot(path: Path) -> bool:
    return (path / RUN_FILE).is_file() or path.suffix.lower() in (".csv", ".tsv")


def _from_pilot(
    path: Path, goal: PlanGoal, games_per_cell: int | None, alpha: float | None, workers: Workers
) -> tuple[PlanAnalysis, Spec | None]:
    if (goal.mean, goal.draw_rate) != (defaults.PLAN_MEAN_SCORE, 0):
        options = f"{parameter('mean')} and {parameter('draw_rate')}"
        raise InputError(f"{path} gives the mean and the draws. Leave out {options}.")
    if max(goal.effects) > LARGEST_EFFECT:
        raise InputError(
            f"{parameter('effects')}: no more than {LARGEST_EFFECT:g} can be planted in a pilot."
        )
    spec, trial = None, None
    if path.is_dir():
        with Records.open(path) as records, records.snapshot():
            spec, data = records.spec, run_data(records)
            rounds = games_per_cell or records.games_per_cell()
            trial = pace_of(records, rounds, workers)
    else:
        data = read_counts(path)
    with errors_at(path):
        pilot = read_pilot(data, alpha or (spec.alpha if spec else defaults.PLAN_ALPHA))
    if spec:
        size = replace(pilot.size, games=_largest_family(spec, rounds)[1])
    else:
        size = pilot.size.scaled((games_per_cell or pilot.size.games[0]) / pilot.size.games[0])
    goal = goal._replace(
        mean=pilot.mean,
        draw_rate=pilot.draw_rate,
        sds=sorted({*goal.sds, round(pilot.sd, 3)} - {0}),
        sprt=goal.sprt or (spec.sprt if spec else None),
    )
    return analyse_plan(size, goal, trial, spec, pilot), spec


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


def _largest_family(spec: Spec, rounds: int) -> tuple[int, tuple[float, ...]]:
    """Give the largest family's number of starts, and its smallest cell under each condition."""
    starts = max(spec.families.values(), key=len)
    cells = [cell for cell in cells_of(spec) if cell.start.family == starts[0].family]
    return len(starts), tuple(
        min(cell.games_in(rounds) for cell in cells if cell.condition.name == name)
        for name in spec.condition_names
    )
