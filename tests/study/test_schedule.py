from collections import Counter

from helpers import MATCH, spec_text

from tabiya.study.design.schedule import schedule, total_games
from tabiya.study.design.spec_file import parse_spec

A_AGAINST_B = '[{ name = "c", white = "a", black = "b" }]'
MIRRORED = '[{ name = "x", moves = "e4", side = "black", both_colours = true }]'
FIVE_STARTS = (
    "[" + ", ".join(f'{{ name = "{file}4", moves = "{file}4" }}' for file in "abcde") + "]"
)


def slots(rounds, **parts):
    return list(schedule(parse_spec(spec_text(**parts)), rounds))


def seats(games):
    return [(g.pair, g.opening.moves, g.white, g.black, g.counts_for) for g in games]


def test_a_run_is_balanced_wherever_it_stops():
    played = Counter(dict.fromkeys(["a4", "b4", "c4", "d4", "e4"], 0))
    for slot in slots(25, starts=FIVE_STARTS):
        played[slot.cell.start.name] += 1
        assert max(played.values()) - min(played.values()) <= 1
        assert slot.block == (played[slot.cell.start.name] - 1) // 10 + 1
    assert set(played.values()) == {25}


def test_the_seed_decides_the_order_and_every_games_seed():
    first, other = (slots(4, starts=FIVE_STARTS, top=f"seed = {seed}") for seed in (1, 2))
    assert first == slots(4, starts=FIVE_STARTS, top="seed = 1")
    assert [slot.cell for slot in first] != [slot.cell for slot in other]
    assert len({slot.seed for slot in first + other}) == 40


def test_a_larger_study_begins_with_the_smaller():
    assert slots(9, conditions=MATCH)[:12] == slots(5, conditions=MATCH)


def test_a_match_swaps_the_players_and_counts_for_the_first():
    assert seats(slots(2, conditions=MATCH, starts='[{ name = "x", moves = "e4" }]')) == [
        (1, ("e2e4",), "a", "b", "white"),
        (1, ("e2e4",), "b", "a", "black"),
    ]


def test_both_colours_mirrors_the_position_and_counts_for_the_same_army():
    assert seats(slots(2, conditions=A_AGAINST_B, starts=MIRRORED)) == [
        (1, ("e2e4",), "a", "b", "black"),
        (1, ("e7e5",), "a", "b", "white"),
    ]


def test_a_match_with_both_colours_plays_all_four_ways():
    games = slots(4, conditions=MATCH, starts=MIRRORED)
    assert len({(game.opening, game.white) for game in games}) == 4


def test_a_cell_with_its_own_size_is_spread_out_and_scaled():
    starts = '[{ name = "x" }, { name = "y", games_per_cell = 10 }]'
    spec = parse_spec(spec_text(starts=starts, top="games_per_cell = 30"))
    blocks = Counter(slot.block for slot in schedule(spec, 30) if slot.cell.start.name == "y")
    assert blocks == {1: 4, 2: 3, 3: 3}
    assert (total_games(spec, 30), total_games(spec, 6)) == (40, 8)
