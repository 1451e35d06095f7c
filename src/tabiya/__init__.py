"""Tabiya answers questions about chess with evidence and honest error bars.

This file is the whole public API. Names load on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tabiya.runtime.errors import InputError as InputError
from tabiya.runtime.errors import TabiyaError as TabiyaError
from tabiya.runtime.version import __version__ as __version__

_MODULES = {
    "checkup": ["doctor"],
    "fairplay.benchmark.run": ["benchmark_screen"],
    "fairplay.calibrate": ["calibrate_screen"],
    "fairplay.review": ["review_game"],
    "fairplay.screen": ["screen_games"],
    "forecast.evaluate": ["evaluate_forecast"],
    "forecast.predict": ["forecast_games"],
    "forecast.train": ["train_forecast"],
    "games.downloading": ["download_games"],
    "games.exporting": ["export_games"],
    "games.filters": ["GameFilter"],
    "games.importing": ["import_games"],
    "games.info": ["describe_games"],
    "games.queries": ["query_games"],
    "human.compare": ["compare_moves"],
    "human.predict": ["predict_moves"],
    "human.train": ["train_moves"],
    "nets.commands": ["get_networks", "import_networks", "list_networks"],
    "nets.uci": ["serve_uci"],
    "study.book": ["find_openings", "get_openings"],
    "study.complexity": ["measure_complexity"],
    "study.even": ["find_even_handicap"],
    "study.match": ["play_match"],
    "study.new": ["new_study", "study_presets"],
    "study.openings": ["compare_openings"],
    "study.plan": ["plan_study"],
    "study.register": ["register_study"],
    "study.replay": ["replay_study"],
    "study.report": ["report_study"],
    "study.run": ["demo", "run_study"],
    "study.status": ["study_status"],
    "zero.report": ["report_zero"],
    "zero.train": ["train_zero"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

if TYPE_CHECKING:
    from tabiya.checkup import doctor as doctor
    from tabiya.fairplay.benchmark.run import benchmark_screen as benchmark_screen
    from tabiya.fairplay.calibrate import calibrate_screen as calibrate_screen
    from tabiya.fairplay.review import review_game as review_game
    from tabiya.fairplay.screen import screen_games as screen_games
    from tabiya.forecast.evaluate import evaluate_forecast as evaluate_forecast
    from tabiya.forecast.predict import forecast_games as forecast_games
    from tabiya.forecast.train import train_forecast as train_forecast
    from tabiya.games.downloading import download_games as download_games
    from tabiya.games.exporting import export_games as export_games
    from tabiya.games.filters import GameFilter as GameFilter
    from tabiya.games.importing import import_games as import_games
    from tabiya.games.info import describe_games as describe_games
    from tabiya.games.queries import query_games as query_games
    from tabiya.human.compare import compare_moves as compare_moves
    from tabiya.human.predict import predict_moves as predict_moves
    from tabiya.human.train import train_moves as train_moves
    from tabiya.nets.commands import get_networks as get_networks
    from tabiya.nets.commands import import_networks as import_networks
    from tabiya.nets.commands import list_networks as list_networks
    from tabiya.nets.uci import serve_uci as serve_uci
    from tabiya.study.book import find_openings as find_openings
    from tabiya.study.book import get_openings as get_openings
    from tabiya.study.complexity import measure_complexity as measure_complexity
    from tabiya.study.even import find_even_handicap as find_even_handicap
    from tabiya.study.match import play_match as play_match
    from tabiya.study.new import new_study as new_study
    from tabiya.study.new import study_presets as study_presets
    from tabiya.study.openings import compare_openings as compare_openings
    from tabiya.study.plan import plan_study as plan_study
    from tabiya.study.register import register_study as register_study
    from tabiya.study.replay import replay_study as replay_study
    from tabiya.study.report import report_study as report_study
    from tabiya.study.run import demo as demo
    from tabiya.study.run import run_study as run_study
    from tabiya.study.status import study_status as study_status
    from tabiya.zero.report import report_zero as report_zero
    from tabiya.zero.train import train_zero as train_zero
else:
    __all__ = ["InputError", "TabiyaError", *_HOMES]

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'tabiya' has no attribute {name!r}")
        return getattr(import_module(f"tabiya.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
