"""Before the games: what a study of this size can show, what a goal needs, and what it costs."""

from collections.abc import Sequence

from tabiya.report.result import Report
from tabiya.runtime.errors import InputError, check_count
from tabiya.runtime.files import PathName
from tabiya.stats.power import Design
from tabiya.study.chapters.plan import Goal, plan_page
from tabiya.study.design.limits import MAX_CONDITIONS, MAX_GAMES_PER_CELL, MAX_STARTS_PER_FAMILY
from tabiya.study.design.schedule import cells_of
from tabiya.study.design.spec_file import SpecFile, load_spec
from tabiya.study.runs.trial import time_trial

DEFAULT_STARTS, DEFAULT_CONDITIONS, DEFAULT_GAMES = 10, 3, 290  # The opening paper's Study 1.


def plan_study(
    spec: PathName | None = None,
    out: PathName | None = None,
    *,
    starts: int | None = None,
    conditions: int | None = None,
    games_per_cell: int | None = None,
    mean: float = 0.45,
    draw_rate: float = 0.0,
    sds: Sequence[float] = (0.02, 0.03, 0.04),
    effects: Sequence[float] = (0.08,),
    top: int = 3,
    target: float = 0.8,
    alpha: float | None = None,
    trial_games: int = 4,
    workers: int | None = None,
) -> Report:
    """Plan the study in a spec or a preset, or one of so many starts and conditions.

    The starts' true scores are taken as normal, with this `mean` and each of the `sds`. `target` is
    the wanted chance of finding the best, and the wanted power for each of the `effects`. All are
    shares, so 8 points is 0.08. A spec is also timed, on `trial_games` under each condition.
    """
    check_count("starts", starts, MAX_STARTS_PER_FAMILY)
    check_count("conditions", conditions, MAX_CONDITIONS)
    check_count("games_per_cell", games_per_cell, MAX_GAMES_PER_CELL)
    check_count("top", top)
    check_count("workers", workers)
    check_count("trial_games", trial_games or None, 1000)
    shares = {
        "mean": [mean],
        "sd": sds,
        "effect": effects,
        "target": [target],
        "alpha": [0.05 if alpha is None else alpha],
    }
    _check_shares(shares, mean, draw_rate)
    variance = mean * (1 - mean) - draw_rate / 4
    goal = Goal(mean, draw_rate, sorted(set(sds)), sorted(set(effects)), top, target)
    if spec is None:
        games = (games_per_cell or DEFAULT_GAMES,) * (conditions or DEFAULT_CONDITIONS)
        design = Design(starts or DEFAULT_STARTS, games, variance, alpha or 0.05)
        page, tables = plan_page("Plan", design, goal, [], None)
    else:
        if starts or conditions:
            raise InputError(
                f"{spec} gives the starts and the conditions. Leave those options out."
            )
        file = load_spec(spec)
        rounds = games_per_cell or file.spec.games_per_cell
        design = Design(*_largest_family(file, rounds), variance, alpha or file.spec.alpha)
        trial = time_trial(file, rounds, trial_games, workers) if trial_games else None
        page, tables = plan_page(f"Plan: {file.spec.title}", design, goal, _cautions(file), trial)
    return Report.write(page, tables, out, ("power", "leader", "time"))


def _check_shares(shares: dict[str, Sequence[float]], mean: float, draw_rate: float) -> None:
    for name, values in shares.items():
        if not values or not all(0 < value < 1 for value in values):
            given = ", ".join(f"{value:g}" for value in values) or "missing"
            raise InputError(f"{name} is {given}. Give a share between 0 and 1: 0.03 for 3 points.")
    if not 0 <= draw_rate < 2 * min(mean, 1 - mean):
        raise InputError(
            f"draw_rate is {draw_rate:g}. With a mean of {mean:g}, give a share from 0 to under "
            f"{2 * min(mean, 1 - mean):g}."
        )


def _largest_family(file: SpecFile, rounds: int) -> tuple[int, tuple[float, ...]]:
    """Give its number of starts, and its smallest cell under each condition."""
    starts = max(file.spec.families.values(), key=len)
    cells = [cell for cell in cells_of(file.spec) if cell.start.family == starts[0].family]
    return len(starts), tuple(
        min(cell.games_in(rounds) for cell in cells if cell.condition.name == name)
        for name in file.spec.condition_names
    )


def _cautions(file: SpecFile) -> list[str]:
    spec = file.spec
    remarks = {
        "The figures are for the largest family.": len(spec.families) > 1,
        "The figures are for the whole budget, shared evenly.": spec.is_sequential,
        "The two games of a pair are taken as independent.": any(
            c.unit_size > 1 for c in cells_of(spec)
        ),
    }
    return [remark for remark, applies in remarks.items() if applies]
