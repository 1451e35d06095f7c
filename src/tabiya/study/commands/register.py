"""Write a study's protocol, ready to upload to a registry before any game is played."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from tabiya.report.table_answer import TableAnswer
from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import check_count, parameter, takes_numpy_numbers
from tabiya.runtime.storage import formats
from tabiya.runtime.storage.files import PathName, make_folder, write_text
from tabiya.runtime.storage.outputs import RUN_FILE
from tabiya.runtime.version import __version__
from tabiya.runtime.words import counted, listed
from tabiya.study.design.differences import positions_digests
from tabiya.study.design.groups import group_name
from tabiya.study.design.limits import MAX_GAMES_PER_CELL
from tabiya.study.design.protocol import PROTOCOL_FILE, RegisteredProtocol
from tabiya.study.design.questions import Hypothesis
from tabiya.study.design.schedule import total_games
from tabiya.study.design.spec import Spec
from tabiya.study.design.spec_file import load_spec
from tabiya.study.runs.runner import engine_names, players_of

_METHODS = {
    "condition": "the likelihood ratio of the conditions against a constant",
    "start": "the likelihood ratio of the starts, given the conditions",
    "interaction": "the likelihood ratio of start × condition against the additive logistic model",
    "trend": "the likelihood ratio of a slope for each start against the additive logistic model",
    "against_rest": "the Mantel–Haenszel test of {start} against the rest, within conditions",
    "relative_change": "the z test of the difference in differences of {start} against the rest, "
    "from the first condition to the last",
    "difference": "the paired t test of {start} less {against}, over blocks",
    "complexity": "the weighted regression of each start's difference in differences on its "
    "complexity index, which is computed without any outcome",
    "groups": "the difference between “{group}” and “{against_group}”, with {effects}",
    "groups_change": "the change of the difference between “{group}” and “{against_group}” from "
    "the first condition to the last, with {effects}",
}
_EFFECTS = {
    "random": (
        "the starts as a sample of their kind (HC2 errors, Bell–McCaffrey degrees of freedom)"
    ),
    "fixed": "the starts as fixed (a z test)",
}


@takes_numpy_numbers
def register_study(
    spec: PathName | Spec, out: PathName, *, games_per_cell: int | None = None
) -> TableAnswer:
    """Write a study's protocol, to upload to a registry before any game is played.

    A run in the same folder is then held to it. No protocol is overwritten.

    Args:
        spec: A TOML file, the name of a preset, or a `Spec`.
        out: The folder that receives `protocol.md`.
        games_per_cell: The games of each start under each condition, in place of the spec's.

    Returns:
        An answer whose frame lists the hypotheses, with the protocol's hash.

    Example:
        >>> import tabiya
        >>> print(tabiya.register_study("confirmatory", "my-run"))  # doctest: +SKIP
    """
    check_count("games_per_cell", games_per_cell, MAX_GAMES_PER_CELL)
    file, path = load_spec(spec), Path(out) / PROTOCOL_FILE
    for taken, cause in ((path, "a protocol"), (Path(out) / RUN_FILE, "a run that has begun")):
        if taken.exists():
            raise InputError(f"{out} already holds {cause}. Give another {parameter('out')}.")
    study = file.spec
    protocol = RegisteredProtocol(
        format=formats.PROTOCOL.version,
        registered_at=datetime.now(UTC).isoformat(timespec="seconds"),
        tabiya=__version__,
        games_per_cell=games_per_cell or study.games_per_cell,
        engines=engine_names(players_of(file)),
        analysis_plan=list(_analysis_plan(study)),
        spec=study.model_copy(
            update={"starts": [s.model_copy(update={"lines": ()}) for s in study.starts]}
        ),
        positions=positions_digests(study),
    )
    record, digest = protocol.as_markdown()
    make_folder(path.parent)
    write_text(path, "\n\n".join([*_prose(protocol, file.text), record]))
    hypotheses = pd.DataFrame(
        [(each.name, each.test, digest) for each in study.hypotheses],
        columns=["hypothesis", "test", "protocol_sha256"],
    )
    command = f"`tabiya study run {spec} --out {out}`"
    if games_per_cell:
        command = f"`tabiya study run {spec} --out {out} --games-per-cell {games_per_cell}`"
    if isinstance(spec, Spec):
        command = "`run_study` with the same arguments"
    words = [
        f"Wrote {path}, with SHA-256 {digest}.",
        f"Upload it to a registry, then run {command}.",
        f"If any game was ever played with seed {study.seed} and these starts, register with a new "
        "seed instead: seeded players would repeat those games.",
        *["The spec has no [[hypotheses]], so no test will be confirmatory."] * hypotheses.empty,
    ]
    return TableAnswer("\n".join(words), "hypotheses", hypotheses, path)


def _analysis_plan(spec: Spec) -> Iterator[str]:
    for number, hypothesis in enumerate(spec.hypotheses, 1):
        yield f"H{number} is tested by {_test_in_words(spec, hypothesis)}."
        if hypothesis.group:
            members = spec.groups_of(hypothesis)
            inside, outside = (
                listed([m.start.name for m in members if m.is_in_group == wanted], most=50)
                for wanted in (True, False)
            )
            yield f"H{number} sets {inside} against {outside}."
    yield (
        f"A hypothesis is supported if its p-value is under {spec.alpha:g} after Holm's correction "
        "over all of them. Every other test is exploratory."
    )
    yield f"The seed, {spec.seed}, has not been used to play these starts before."
    yield "Wins are binomial. Scores are analysed by quasi-likelihood, and a pair is one unit."
    at_cap = "censored" if spec.rules.at_cap == "censor" else "a draw"
    on_fault = "played again" if spec.rules.on_fault == "retry" else "forfeited"
    yield (
        f"A game that reaches {spec.rules.max_plies} plies is {at_cap}, and one in which an engine "
        f"fails is {on_fault}. No other game or run is excluded."
    )
    if spec.is_sequential:
        yield "The study stops at its budget, or sooner by the rule in its spec."
    else:
        yield "The study stops at its stated size, whatever the results show before then."


def _test_in_words(spec: Spec, hypothesis: Hypothesis) -> str:
    method = _METHODS[hypothesis.test].format(
        start=hypothesis.start,
        against=hypothesis.against,
        group=group_name(hypothesis.group),
        against_group=group_name(hypothesis.against_group),
        effects=_EFFECTS[hypothesis.effects or "random"],
    )
    sides = (
        "two-sided" if hypothesis.direction == "either" else f"one-sided, {hypothesis.direction}"
    )
    under = f", under {hypothesis.condition}" if hypothesis.condition else ""
    outcome = "scores" if hypothesis.outcome == "score" else "wins"
    return f"{method} ({sides}), on the {outcome} in {listed(spec.families_of(hypothesis))}{under}"


def _prose(protocol: RegisteredProtocol, spec_text: str) -> Iterator[str]:
    spec = protocol.spec
    yield f"# Protocol: {_escaped(spec.title)}"
    yield f"Written at {protocol.registered_at} by Tabiya {protocol.tabiya}."
    yield "## Hypotheses"
    hypotheses = [f"H{number}. {each.name}" for number, each in enumerate(spec.hypotheses, 1)]
    yield _bullets(hypotheses or ["None. The study is exploratory."])
    yield "## Design"
    games = counted(total_games(spec, protocol.games_per_cell), "game")
    yield _bullets(
        [
            f"{games}{' at most' if spec.is_sequential else ''}, in a seeded random order.",
            f"Conditions: {listed(spec.condition_names, most=50)}.",
            *(
                f"The family “{family}”: {listed([start.name for start in starts], most=50)}."
                for family, starts in spec.families.items()
            ),
            *(
                f"Player {player}: {spec.players[player].known_as(name)}."
                for player, name in protocol.engines.items()
            ),
        ]
    )
    yield "## Analysis plan"
    yield _bullets(protocol.analysis_plan)
    yield "## Spec"
    yield "\n".join(f"    {line}".rstrip() for line in spec_text.splitlines())
    yield "## Record"
    yield (
        "The hash below is of this record, as JSON with sorted keys, no spaces and only ASCII. "
        "Authors and remarks may be added above it. Where they differ, the record holds."
    )


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {_escaped(line)}" for line in lines)


def _escaped(text: str) -> str:
    """Keep a name from being read as Markdown or HTML."""
    return re.sub(r"[\\`*_<>\[\]$&]", r"\\\g<0>", text)
