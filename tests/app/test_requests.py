"""Jobs about different things never share a folder."""

from tabiya.app.jobs.requests import Forecast, Plan, Prepare, ReportPlayer, Screen

PLACES = ["libraries/a", "events/a", "a", "2024/a", "2024/b/a", "2024 b/a", "libraries/a (events)"]
PLAYERS = ["A B", "A/B", "A: B", "A" * 200, "B" + "A" * 200]


def test_each_subject_has_its_own_report():
    requests = [Plan(kind="plan", spec=f"{place}.toml") for place in [*PLACES, "studies/a"]]
    for games in PLACES:
        requests += [Screen(kind="screen", games=games), Forecast(kind="forecast", games=games)]
        for player in PLAYERS:
            requests += [
                Screen(kind="screen", games=games, player=player),
                ReportPlayer(kind="player", games=games, player=player),
                Prepare(kind="prepare", games=games, player=player),
            ]
    assert len({request.out for request in requests}) == len(requests)


def test_a_usual_report_has_a_plain_name():
    assert Screen(kind="screen", games="libraries/Open").out == "reports/Screen of Open"
    assert Screen(kind="screen", games="./events/Open/").out == "reports/Screen of Open (events)"
