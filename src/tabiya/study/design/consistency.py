"""Check that the parts of a spec fit each other, so that no game is played in vain."""

from collections import Counter
from collections.abc import Collection, Iterable

from tabiya.play.starts import Opening
from tabiya.runtime.errors import InputError, suggestion
from tabiya.study.design.groups import group_name
from tabiya.study.design.limits import MAX_STARTS_IN_PAIRS, check_size
from tabiya.study.design.questions import Hypothesis
from tabiya.study.design.spec import Condition, Spec, Start

# The fewest starts and conditions that a test can be made with.
_FEWEST = {
    "condition": (1, 2),
    "start": (2, 1),
    "interaction": (2, 2),
    "trend": (2, 2),
    "against_rest": (2, 1),
    "relative_change": (2, 2),
    "complexity": (3, 2),
}


def check_consistent(spec: Spec) -> None:
    """Raise `InputError` for the first thing in a spec that does not fit the rest."""
    check_size((s.family, s.name, c.name) for s in spec.starts for c in spec.conditions)
    _refuse_repeats("conditions", spec.condition_names)
    for family, starts in spec.families.items():
        _refuse_repeats(f'starts in "{family}"', (start.name for start in starts))
    _refuse_repeats("hypotheses", (hypothesis.name for hypothesis in spec.hypotheses))
    for condition in spec.conditions:
        _check_players(spec, condition)
    for start in spec.starts:
        _check_start(spec, start)
    if spec.compare_pairs and max(map(len, spec.families.values())) > MAX_STARTS_IN_PAIRS:
        raise InputError(
            f"compare_pairs: the limit is {MAX_STARTS_IN_PAIRS} starts in a family. Split it."
        )
    _check_known("about", "start", spec.about, [start.name for start in spec.starts])
    _check_player_kinds(spec)
    _check_sprt(spec)
    _check_adaptive(spec)
    for hypothesis in spec.hypotheses:
        _check_hypothesis(spec, hypothesis)


def _refuse_repeats(kind: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f'two {kind} are named "{name}". Rename one.')


def _check_known(place: str, kind: str, name: str | None, known: Collection[str]) -> None:
    if name is not None and name not in known:
        raise InputError(f'{place}: there is no {kind} "{name}". {suggestion(name, known)}')


def _check_players(spec: Spec, condition: Condition) -> None:
    place = f'condition "{condition.name}"'
    for name in condition.players:
        _check_known(place, "player", name, spec.players)
    first, second = (spec.players[name] for name in condition.players)
    alike = (first.engine, first.options) == (second.engine, second.options)
    if spec.rules.processes == "shared" and first.engine and second.engine and not alike:
        raise InputError(
            f"{place}: one process cannot play both sides, since their engines or options "
            'differ. Set processes = "separate" under [rules].'
        )


def _check_start(spec: Spec, start: Start) -> None:
    place = f'start "{start.name}"'
    for name in start.random_moves:
        _check_known(f"{place}, random_moves", "condition", name, spec.condition_names)
    _check_known(f"{place}, best_of", "family", start.best_of, spec.families)
    if start.best_of in spec.evaluation_families:
        raise InputError(
            f'{place}, best_of: "{start.best_of}" itself waits for a choice. '
            "Name a family that has no best_of start."
        )
    for candidate in spec.families[start.best_of] if start.best_of else ():
        _check_candidate(start, candidate, place)
    if start.refine and [each for each in spec.starts if each.family != start.best_of] != [start]:
        raise InputError(f"{place}, refine: the study may hold only this start and its survey.")
    if start.refine and len({each.games_per_cell for each in spec.starts if each != start}) > 1:
        raise InputError(f"{place}, refine: give all the survey's starts the same games_per_cell.")
    if len({each.aim for each in spec.starts if each.best_of}) > 1:
        raise InputError(f"{place}: every best_of needs the same aim. Split the study.")


def _check_candidate(start: Start, candidate: Start, place: str) -> None:
    # The fairest handicap keeps its own colour, as giving the move is a part of the odds.
    side = start.side if start.aim else candidate.side
    if (side, candidate.both_colours) != (start.side, start.both_colours) or candidate.random_moves:
        raise InputError(
            f'{place}, best_of: give it the same side and both_colours as "{candidate.name}", '
            "which must have no random_moves."
        )
    if start.aim and not candidate.handicap and candidate.lines != (Opening(),):
        raise InputError(f'{place}, aim: "{candidate.name}" is no handicap. Give it remove.')


def _check_player_kinds(spec: Spec) -> None:
    is_connect_four = spec.rules.game == "connect4"
    if is_connect_four and spec.rules.syzygy:
        raise InputError("rules.syzygy: tablebases are for chess. Remove it.")
    for name, player in spec.seated_players.items():
        if is_connect_four and player.engine:
            raise InputError(f'players.{name}: engines play chess. Use bot = "greedy" or "random".')
        if is_connect_four and player.function is not None:
            raise InputError(f"players.{name}: a function plays chess. Use a bot or a net.")
        if not is_connect_four and player.bot == "greedy":
            raise InputError(f'players.{name}.bot: "greedy" plays Connect Four. Use "random".')
        if not player.engine and (spec.rules.adjudicate_win or spec.rules.adjudicate_draw):
            raise InputError(
                f"players.{name}: only engines give the scores by which games are adjudicated. "
                "Remove adjudicate_win and adjudicate_draw from [rules]."
            )


def _check_sprt(spec: Spec) -> None:
    if spec.sprt and not spec.is_one_match:
        raise InputError(
            'sprt: it tests one match. Keep one condition, with match = ["a", "b"], and one '
            "start, which may be a whole book."
        )


def _check_adaptive(spec: Spec) -> None:
    if spec.allocation != "adaptive":
        if spec.stop:
            raise InputError('stop: it needs allocation = "adaptive" at the top. Add that.')
        return
    sizes = [s.games_per_cell for s in spec.starts] + [c.games_per_cell for c in spec.conditions]
    obstacles = {
        "the games_per_cell of starts and conditions": any(sizes),
        "[[hypotheses]], whose tests need a fixed design": spec.hypotheses,
        "compare_pairs": spec.compare_pairs,
        "best_of": spec.evaluation_families,
    }
    for obstacle, is_there in obstacles.items():
        if is_there:
            raise InputError(
                f"allocation: an adaptive study sets its own sizes. Remove {obstacle}."
            )
    for family, starts in spec.families.items():
        if len(starts) < 2 or len({start.both_colours for start in starts}) > 1:
            raise InputError(
                f'allocation: an adaptive study shares games within a family. Give "{family}" '
                "two or more starts, all with the same both_colours."
            )


def _check_hypothesis(spec: Spec, hypothesis: Hypothesis) -> None:
    place = f'hypothesis "{hypothesis.name}"'
    _check_known(place, "family", hypothesis.family, spec.families)
    _check_known(place, "condition", hypothesis.condition, spec.condition_names)
    if hypothesis.group:
        _check_groups(spec, hypothesis, place)
        return
    in_reach = spec.families[hypothesis.family] if hypothesis.family else spec.starts
    for name in (hypothesis.start, hypothesis.against):
        _check_known(place, "start", name, [start.name for start in in_reach])
    families = spec.families_of(hypothesis)
    if not families:
        raise InputError(f"{place}: no family holds both starts. Put them in one.")
    if hypothesis.test != "difference":
        if len(families) > 1:
            raise InputError(f"{place}: add family, one of: {', '.join(families)}.")
        starts, conditions = _FEWEST[hypothesis.test]
        if len(spec.families[families[0]]) < starts or len(spec.conditions) < conditions:
            raise InputError(
                f'{place}: the test "{hypothesis.test}" needs at least {starts} starts and '
                f"{conditions} conditions. Add them, or choose another test."
            )
    if any(size % spec.games_per_block for size in hypothesis.check_power_at):
        raise InputError(
            f"{place}, check_power_at: give multiples of games_per_block, {spec.games_per_block}."
        )


def _check_groups(spec: Spec, hypothesis: Hypothesis, place: str) -> None:
    known = {name for start in spec.starts for name in start.labelled.attributes}
    for name in [*(hypothesis.group or ()), *(hypothesis.against_group or ())]:
        _check_known(place, "attribute", name, ["family", *sorted(known)])
    for selection in filter(None, (hypothesis.group, hypothesis.against_group)):
        if not any(start.labelled.matches(selection) for start in spec.starts):
            raise InputError(
                f"{place}: no start has “{group_name(selection)}”. Write the value as the starts "
                "do, with quotes only around text."
            )
    sizes = Counter(each.is_in_group for each in spec.groups_of(hypothesis))
    if not sizes:
        raise InputError(
            f"{place}: no start of “{group_name(hypothesis.group)}” counts for the same side as "
            "one "
            f"of “{group_name(hypothesis.against_group)}”. Check their attributes and sides."
        )
    if min(sizes.values()) < 2 and hypothesis.effects != "fixed":
        raise InputError(
            f"{place}: one start cannot stand for its kind. Give each group two or more, "
            'or set effects = "fixed".'
        )
    if hypothesis.test == "groups_change" and len(spec.conditions) < 2:
        raise InputError(f'{place}: the test "groups_change" needs two conditions. Add one.')
