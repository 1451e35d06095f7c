"""Train a forecast model on any games, and write it with its card and its report."""

import json
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import numpy as np
import pandas as pd

from tabiya.forecast.baselines import FITTED_PLIES, fit_baselines
from tabiya.forecast.model import (
    BASELINES_FILE,
    FORMAT,
    MET_FILE,
    Card,
    Coverage,
    Kind,
    Met,
    load_model,
)
from tabiya.forecast.moments import moments_of
from tabiya.forecast.ours import FORECASTER_FILE, JUDGE_FILE
from tabiya.forecast.paper import NETWORK_FILE
from tabiya.forecast.sources import FIRST_PAPER_FILTER, PAPER_FILTER, Protocol, open_sources
from tabiya.forecast.timelines import Timelines
from tabiya.report.page import Finding, Page, Section
from tabiya.report.result import Report
from tabiya.runtime.errors import InputError, check_choice, check_count
from tabiya.runtime.extras import require
from tabiya.runtime.files import PathName, sole_writer
from tabiya.runtime.words import counted, listed
from tabiya.training.bundle import Bundle, command_line, folder_for
from tabiya.training.curves import best_round, learning_section
from tabiya.training.run import Run
from tabiya.training.schedule import Round
from tabiya.training.stream import Stream

if TYPE_CHECKING:
    from tabiya.forecast.lessons import Lessons

PAPER_HORIZONS = {"cnn-rnn": 10, "rnn": 30}
MAX_HORIZON = 200
SURVEY_ROUNDS = 12  # The baselines and the card's ranges come from so many rounds of games.
LIMITS = (
    "It knows nothing of the players but their ratings. It is calibrated for games like those it "
    "was trained on; Chess960, odds and other rating pools lie outside them."
)
_INTRODUCTIONS = {
    "judge": "The judge learns the evals' winning chances from the board alone.",
    "forecaster": "The forecaster learns results, from each game both with its evals and without.",
    "network": "The report's network learns results at one horizon.",
}


def train_forecast(
    games: PathName | Iterable[PathName],
    out: PathName,
    *,
    kind: Kind = "ours",
    protocol: Protocol = "all",
    horizon: int | None = None,
    new_judge: bool = False,
    compare_sampling: bool = False,
    rounds: int | None = None,
    seed: int = 0,
    device: str | None = None,
) -> Report:
    """Train on the first 70% of each library by date, and stop early by the next 10%.

    Our model keeps the shipped judge unless `new_judge`. The report's models learn at one
    `horizon`, in plies. After a kill, the same call goes on.
    """
    _check(kind, protocol, horizon, new_judge or compare_sampling, rounds)
    require("train")
    from tabiya.forecast.lessons import Lessons

    horizon = horizon or PAPER_HORIZONS.get(kind)
    paper_filter = FIRST_PAPER_FILTER if kind == "cnn-rnn" else PAPER_FILTER
    where = paper_filter if protocol == "paper" else "true"
    with open_sources(games) as sources, sole_writer(folder := folder_for(out, FORMAT, kind)):
        identity = {"games": [source.fingerprint for source in sources], "filter": where}
        lessons = Lessons(sources, where, Run(folder, rounds, seed, device, identity))
        files, histories = _learn(lessons, kind, horizon, protocol, new_judge)
        best = best_round(list(histories.values())[-1])
        training = lessons.streams()[0]
        moments, coverage = _survey(training, keeps_finished=protocol == "paper")
        data = [
            Met(name=s.name, fingerprint=s.fingerprint, training_games=training.games_by_pile[n])
            for n, s in enumerate(sources)
        ]
        options = {"kind": kind, "protocol": protocol, "horizon": horizon, "rounds": rounds}
        names = [source.name for source in sources]
        card = Card(
            kind=kind,
            protocol=protocol,
            horizon=horizon,
            command=command_line(FORMAT.command, names, **options, new_judge=new_judge, seed=seed),
            data=data,
            judge_data=data if new_judge or horizon else load_model().card.judge_data,
            coverage=coverage,
            validation={"loss": best.validation_loss, "accuracy": best.validation_accuracy},
            limits=LIMITS,
        )
        files[BASELINES_FILE] = json.dumps(fit_baselines(moments), separators=(",", ":")).encode()
        met = [source.met() for source in sources]
        met += [] if new_judge or horizon else [load_model().met_games]
        files[MET_FILE] = np.unique(np.concatenate(met)).astype("<u4").tobytes()
        Bundle(card.model_dump(), files).save(folder, FORMAT)

        tables = {name: pd.DataFrame(history) for name, history in reversed(histories.items())}
        sections = [
            learning_section(f"The {name}", _INTRODUCTIONS[name], history, name)
            for name, history in histories.items()
        ]
        if compare_sampling:
            from tabiya.forecast.sampling import sampling_section, sampling_table

            tables["sampling"] = sampling_table(lessons, files[JUDGE_FILE])
            sections.append(sampling_section(tables["sampling"]))
        cautions = [caution for source in sources for caution in source.cautions()]
        return Report.write(_page(card, folder, cautions, sections), tables, folder, list(tables))


def _check(
    kind: str, protocol: str, horizon: int | None, is_for_ours: bool, rounds: int | None
) -> None:
    check_choice("kind", kind, get_args(Kind))
    check_choice("protocol", protocol, get_args(Protocol))
    check_count("horizon", horizon, MAX_HORIZON)
    check_count("rounds", rounds)
    if kind == "ours" and horizon:
        raise InputError("Our model serves every ply. Leave out --horizon, or add --kind rnn.")
    if kind != "ours" and is_for_ours:
        raise InputError("--new-judge and --compare-sampling are for our model. Leave out --kind.")


def _learn(
    lessons: "Lessons", kind: Kind, horizon: int | None, protocol: Protocol, new_judge: bool
) -> tuple[dict[str, bytes], dict[str, list[Round]]]:
    from tabiya.forecast.our_lessons import train_forecaster, train_judge
    from tabiya.forecast.paper_lessons import train_paper_model

    if horizon:
        network, history = train_paper_model(lessons, kind, horizon, protocol == "paper")
        return {NETWORK_FILE: network}, {"network": history}
    histories = {}
    if new_judge:
        judge, histories["judge"] = train_judge(lessons)
    else:
        judge = load_model().files[JUDGE_FILE]
    forecaster, histories["forecaster"] = train_forecaster(lessons, judge)
    return {JUDGE_FILE: judge, FORECASTER_FILE: forecaster}, histories


def _survey(training: Stream, keeps_finished: bool) -> tuple[pd.DataFrame, Coverage]:
    moments, ratings = [], []
    speeds, sites = Counter[str](), Counter[str]()
    for number in range(min(training.rounds_per_pass, SURVEY_ROUNDS)):
        batch = training.round(number)
        games = Timelines.of(batch)
        rows = moments_of(batch, games, FITTED_PLIES)
        moments.append(rows[rows["in_play"] | keeps_finished])
        ratings.append(games.ratings.ravel())
        speeds.update(filter(None, batch["speed"].to_pylist()))
        sites.update(site for site in batch["site"].to_pylist() if site != "unknown")
    low, high = np.quantile(np.concatenate(ratings), [0.005, 0.995])
    return pd.concat(moments), Coverage(ratings=(int(low), int(high)), speeds=speeds, sites=sites)


def _page(card: Card, folder: Path, cautions: list[str], sections: Sequence[Section]) -> Page:
    games = counted(sum(met.training_games for met in card.data), "game")
    headline = (
        f"On validation games the loss is {card.validation['loss']:.3f}, and the likeliest result "
        f"is right {card.validation['accuracy']:.1%} of the time."
    )
    details = [
        f"Use it: `tabiya forecast predict GAMES --model {shlex.quote(str(folder))}`",
        "Score it on the held-out games: `tabiya forecast evaluate`, with the same GAMES and "
        "--model.",
    ]
    subtitle = f"From the earliest {games} of {listed([met.name for met in card.data])}."
    title = f"A forecast model: {card.kind}" if card.horizon else "A forecast model"
    return Page(title, subtitle, [Finding(headline, details)], cautions, sections)
