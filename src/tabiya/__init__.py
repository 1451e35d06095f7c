"""Tabiya answers questions about chess with evidence and honest error bars.

This file is the whole public API. Names load on first use, so that the command starts quickly.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from tabiya.runtime.errors import CancelledError as CancelledError
from tabiya.runtime.errors import InputError as InputError
from tabiya.runtime.errors import TabiyaError as TabiyaError
from tabiya.runtime.version import __version__ as __version__

# ONNX Runtime reports to its makers unless this is set when it loads. Every process that works for
# Tabiya, a cluster's worker included, runs this file first.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_MODULES = {
    "app.launch": ["serve_app"],
    "checkup": ["Checkup", "doctor"],
    "decisions.turns": ["Turns"],
    "explore.explorer": ["ExploredPosition", "Explorer"],
    "fairplay.benchmark.run": ["ScreenBenchmark", "benchmark_screen"],
    "fairplay.calibrate": ["ScreenCalibration", "calibrate_screen"],
    "fairplay.review": ["GameReview", "review_game"],
    "fairplay.screen": ["FairPlayScreen", "screen_games"],
    "forecast.evaluate": ["ForecastEvaluation", "evaluate_forecast"],
    "forecast.live.follow": ["follow_games"],
    "forecast.live.state": ["LiveForecast"],
    "forecast.model": ["ForecastModel", "load_forecast_model"],
    "forecast.predict": ["ForecastReport", "forecast_games"],
    "forecast.train": ["ForecastTraining", "train_forecast"],
    "games.download.command": ["SavedDownload", "download_games"],
    "games.export.command": ["ExportSummary", "export_games"],
    "games.filters": ["GameFilter"],
    "games.importing.coordinator": ["import_games"],
    "games.library.info": ["GamesInfo", "describe_games"],
    "games.library.queries": ["QueryResult", "query_games"],
    "games.library.reader": ["Library"],
    "games.library.summary": ["ImportSummary"],
    "human.compare": ["MoveComparison", "compare_moves"],
    "human.model": ["MoveModel"],
    "human.predict": ["MovePrediction", "predict_moves"],
    "human.registry": ["load_move_model"],
    "human.train": ["MoveTraining", "train_moves"],
    "nets.commands": ["get_networks", "import_networks", "list_networks"],
    "nets.uci.engine": ["serve_uci"],
    "play.settings": ["PlayerSpec", "Rules"],
    "players.prepare": ["Preparation", "prepare_for_opponent"],
    "players.report": ["PlayerReport", "report_player"],
    "report.result": ["Report"],
    "report.table_answer": ["TableAnswer"],
    "runtime.answer": ["Answer"],
    "runtime.monitor": ["Monitor", "Progress"],
    "runtime.parallel.workers": ["Workers"],
    "runtime.progress": ["monitored_by"],
    "stats.comparisons.contrasts": ["adjusted_p_values"],
    "stats.comparisons.sprt": ["sprt_log_likelihood_ratio"],
    "stats.intervals": [
        "Estimate",
        "anytime_interval",
        "elo_difference",
        "normalised_elo",
        "score_interval",
    ],
    "stats.rates": ["Tally"],
    "study.commands.book": ["find_openings", "get_openings"],
    "study.commands.complexity": ["ComplexityReport", "measure_complexity"],
    "study.commands.even": ["find_even_handicap"],
    "study.commands.match": ["play_match"],
    "study.commands.new": ["new_study", "study_presets"],
    "study.commands.openings": ["OpeningsReport", "compare_openings"],
    "study.commands.plan": ["PlanReport", "plan_study"],
    "study.commands.register": ["register_study"],
    "study.commands.replay": ["StudyReplay", "replay_study"],
    "study.commands.report": ["StudyReport", "report_study"],
    "study.commands.run": ["demo", "run_study"],
    "study.commands.run_games": ["study_games", "study_moves"],
    "study.commands.status": ["StudyStatus", "study_status"],
    "study.design.questions": ["Hypothesis"],
    "study.design.spec": ["Condition", "Spec", "Start"],
    "zero.report": ["ZeroReport", "report_zero"],
    "zero.train": ["train_zero"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

if TYPE_CHECKING:
    from tabiya.app.launch import serve_app as serve_app
    from tabiya.checkup import Checkup as Checkup
    from tabiya.checkup import doctor as doctor
    from tabiya.decisions.turns import Turns as Turns
    from tabiya.explore.explorer import ExploredPosition as ExploredPosition
    from tabiya.explore.explorer import Explorer as Explorer
    from tabiya.fairplay.benchmark.run import ScreenBenchmark as ScreenBenchmark
    from tabiya.fairplay.benchmark.run import benchmark_screen as benchmark_screen
    from tabiya.fairplay.calibrate import ScreenCalibration as ScreenCalibration
    from tabiya.fairplay.calibrate import calibrate_screen as calibrate_screen
    from tabiya.fairplay.review import GameReview as GameReview
    from tabiya.fairplay.review import review_game as review_game
    from tabiya.fairplay.screen import FairPlayScreen as FairPlayScreen
    from tabiya.fairplay.screen import screen_games as screen_games
    from tabiya.forecast.evaluate import ForecastEvaluation as ForecastEvaluation
    from tabiya.forecast.evaluate import evaluate_forecast as evaluate_forecast
    from tabiya.forecast.live.follow import follow_games as follow_games
    from tabiya.forecast.live.state import LiveForecast as LiveForecast
    from tabiya.forecast.model import ForecastModel as ForecastModel
    from tabiya.forecast.model import load_forecast_model as load_forecast_model
    from tabiya.forecast.predict import ForecastReport as ForecastReport
    from tabiya.forecast.predict import forecast_games as forecast_games
    from tabiya.forecast.train import ForecastTraining as ForecastTraining
    from tabiya.forecast.train import train_forecast as train_forecast
    from tabiya.games.download.command import SavedDownload as SavedDownload
    from tabiya.games.download.command import download_games as download_games
    from tabiya.games.export.command import ExportSummary as ExportSummary
    from tabiya.games.export.command import export_games as export_games
    from tabiya.games.filters import GameFilter as GameFilter
    from tabiya.games.importing.coordinator import import_games as import_games
    from tabiya.games.library.info import GamesInfo as GamesInfo
    from tabiya.games.library.info import describe_games as describe_games
    from tabiya.games.library.queries import QueryResult as QueryResult
    from tabiya.games.library.queries import query_games as query_games
    from tabiya.games.library.reader import Library as Library
    from tabiya.games.library.summary import ImportSummary as ImportSummary
    from tabiya.human.compare import MoveComparison as MoveComparison
    from tabiya.human.compare import compare_moves as compare_moves
    from tabiya.human.model import MoveModel as MoveModel
    from tabiya.human.predict import MovePrediction as MovePrediction
    from tabiya.human.predict import predict_moves as predict_moves
    from tabiya.human.registry import load_move_model as load_move_model
    from tabiya.human.train import MoveTraining as MoveTraining
    from tabiya.human.train import train_moves as train_moves
    from tabiya.nets.commands import get_networks as get_networks
    from tabiya.nets.commands import import_networks as import_networks
    from tabiya.nets.commands import list_networks as list_networks
    from tabiya.nets.uci.engine import serve_uci as serve_uci
    from tabiya.play.settings import PlayerSpec as PlayerSpec
    from tabiya.play.settings import Rules as Rules
    from tabiya.players.prepare import Preparation as Preparation
    from tabiya.players.prepare import prepare_for_opponent as prepare_for_opponent
    from tabiya.players.report import PlayerReport as PlayerReport
    from tabiya.players.report import report_player as report_player
    from tabiya.report.result import Report as Report
    from tabiya.report.table_answer import TableAnswer as TableAnswer
    from tabiya.runtime.answer import Answer as Answer
    from tabiya.runtime.monitor import Monitor as Monitor
    from tabiya.runtime.monitor import Progress as Progress
    from tabiya.runtime.parallel.workers import Workers as Workers
    from tabiya.runtime.progress import monitored_by as monitored_by
    from tabiya.stats.comparisons.contrasts import adjusted_p_values as adjusted_p_values
    from tabiya.stats.comparisons.sprt import sprt_log_likelihood_ratio as sprt_log_likelihood_ratio
    from tabiya.stats.intervals import Estimate as Estimate
    from tabiya.stats.intervals import anytime_interval as anytime_interval
    from tabiya.stats.intervals import elo_difference as elo_difference
    from tabiya.stats.intervals import normalised_elo as normalised_elo
    from tabiya.stats.intervals import score_interval as score_interval
    from tabiya.stats.rates import Tally as Tally
    from tabiya.study.commands.book import find_openings as find_openings
    from tabiya.study.commands.book import get_openings as get_openings
    from tabiya.study.commands.complexity import ComplexityReport as ComplexityReport
    from tabiya.study.commands.complexity import measure_complexity as measure_complexity
    from tabiya.study.commands.even import find_even_handicap as find_even_handicap
    from tabiya.study.commands.match import play_match as play_match
    from tabiya.study.commands.new import new_study as new_study
    from tabiya.study.commands.new import study_presets as study_presets
    from tabiya.study.commands.openings import OpeningsReport as OpeningsReport
    from tabiya.study.commands.openings import compare_openings as compare_openings
    from tabiya.study.commands.plan import PlanReport as PlanReport
    from tabiya.study.commands.plan import plan_study as plan_study
    from tabiya.study.commands.register import register_study as register_study
    from tabiya.study.commands.replay import StudyReplay as StudyReplay
    from tabiya.study.commands.replay import replay_study as replay_study
    from tabiya.study.commands.report import StudyReport as StudyReport
    from tabiya.study.commands.report import report_study as report_study
    from tabiya.study.commands.run import demo as demo
    from tabiya.study.commands.run import run_study as run_study
    from tabiya.study.commands.run_games import study_games as study_games
    from tabiya.study.commands.run_games import study_moves as study_moves
    from tabiya.study.commands.status import StudyStatus as StudyStatus
    from tabiya.study.commands.status import study_status as study_status
    from tabiya.study.design.questions import Hypothesis as Hypothesis
    from tabiya.study.design.spec import Condition as Condition
    from tabiya.study.design.spec import Spec as Spec
    from tabiya.study.design.spec import Start as Start
    from tabiya.zero.report import ZeroReport as ZeroReport
    from tabiya.zero.report import report_zero as report_zero
    from tabiya.zero.train import train_zero as train_zero
else:
    __all__ = ["CancelledError", "InputError", "TabiyaError", *_HOMES]

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'tabiya' has no attribute {name!r}")
        return getattr(import_module(f"tabiya.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
