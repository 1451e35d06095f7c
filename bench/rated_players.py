"""Measure the strength of Maia by its rating and temperature, for `study.design.rated_players`.

`ladder` gives that module's figures. `check` plays pairs of ratings that it did not use, without
odds, and sets their real gaps beside the wanted ones. Both resume, and need `tabiya nets get`.
"""

import argparse
from pathlib import Path

import tabiya
from tabiya.study.design.rated_players import ELO_BY_TEMPERATURE, USUAL_TEMPERATURE, rated_players

CHECKED = [(1500, 1400), (1300, 1000), (1800, 1500), (2200, 1800), (2000, 1400)]


def _play(players: dict, pairs: list[tuple[str, str]], folder: Path, games: int, seed: int):
    spec = tabiya.Spec(
        seed=seed,
        games_per_cell=games,
        rules={"at_cap": "draw"},
        players=players,
        conditions=[{"name": f"{a} against {b}", "match": [a, b]} for a, b in pairs],
    )
    return tabiya.run_study(spec, folder)


def ladder(folder: Path) -> None:
    rungs = {f"1500 at {t}": {"net": "maia-1500", "temperature": t} for t in ELO_BY_TEMPERATURE}
    ends = {
        f"{net} at {USUAL_TEMPERATURE}": {"net": f"maia-{net}", "temperature": USUAL_TEMPERATURE}
        for net in (1100, 1900)
    }
    names, middle = list(rungs), f"1500 at {USUAL_TEMPERATURE}"
    pairs = [pair for gap in (1, 2) for pair in zip(names, names[gap:], strict=False)]
    pairs += [(end, middle) for end in ends] + [tuple(ends)]
    _play(rungs | ends, pairs, folder, games=256, seed=1)
    ratings = tabiya.report_study(folder, anchor=(middle, 0)).tables["ratings"]
    print(ratings[["player", "elo", "elo_low", "elo_high"]].round().to_string(index=False))


def check(folder: Path) -> None:
    players, pairs = {}, []
    for ratings in CHECKED:
        pairs.append(tuple(f"{rating} of {ratings}" for rating in ratings))
        players |= zip(pairs[-1], rated_players(*ratings), strict=True)
    matches = _play(players, pairs, folder, games=384, seed=2).tables["matches"]
    matches["wanted"] = [stronger - weaker for stronger, weaker in CHECKED]
    print(
        matches[["player", "wanted", "elo", "elo_low", "elo_high"]].round().to_string(index=False)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["ladder", "check"])
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    (ladder if given.what == "ladder" else check)(given.folder)
