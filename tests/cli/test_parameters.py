"""The command line and the library agree on what parameters are called, and on their defaults."""

import ast
import inspect
import re
from pathlib import Path

import numpy as np
import pytest
import typer.main

import tabiya
from tabiya.cli import app

PACKAGE = Path(tabiya.__file__).parent
LIBRARY = [path for path in PACKAGE.rglob("*.py") if path.parent.name != "cli"]


def commands(group):
    for command in group.commands.values():
        yield from commands(command) if hasattr(command, "commands") else [command]


def public_callables():
    values = (getattr(tabiya, name) for name in tabiya.__all__)
    return [each for each in values if not (inspect.isclass(each) and issubclass(each, Exception))]


def nodes(path):
    return list(ast.walk(ast.parse(path.read_text("utf-8"))))


def test_an_error_names_the_parameter_in_python_and_the_flag_in_a_terminal(cli):
    with pytest.raises(tabiya.InputError, match=r"^`trial_games` must be"):
        tabiya.plan_study(trial_games=10**6)
    assert "Error: --trial-games must be" in cli("study", "plan", "--trial-games", 10**6).stderr
    # This flag is not spelled like its parameter, `speeds`.
    assert "Error: --speed cannot be" in cli("games", "import", "a", "--into=b", "--speed=x").stderr


def test_messages_name_only_parameters_that_exist():
    known = {name for each in public_callables() for name in inspect.signature(each).parameters}
    named = {
        node.args[0].value
        for path in LIBRARY
        for node in nodes(path)
        if isinstance(node, ast.Call)
        and ast.unparse(node.func) in ("parameter", "check_count", "check_choice")
        and isinstance(node.args[0], ast.Constant)
    }
    assert "out" in named
    assert named - known == set()


def test_the_library_spells_a_flag_only_inside_a_whole_command():
    def messages(path):
        found = nodes(path)
        docstrings = [node.value for node in found if isinstance(node, ast.Expr)]
        parts = [part for node in found if isinstance(node, ast.JoinedStr) for part in node.values]
        texts = (node for node in found if isinstance(node, ast.JoinedStr | ast.Constant))
        return [ast.unparse(text) for text in texts if text not in docstrings and text not in parts]

    stray = [
        (path.name, text)
        for path in LIBRARY
        if path.name != "maia3.py"  # It passes a flag to Maia-3's own parser.
        for text in messages(path)
        if re.search(r"(?<![\w-])--[a-z]{2}", text) and not re.search("tabiya |pip |command", text)
    ]
    assert stray == []


def test_a_flag_has_the_default_of_its_parameter():
    compared = 0
    for command in commands(typer.main.get_command(app)):
        source = inspect.getsource(inspect.unwrap(command.callback))
        for name in set(re.findall(r"tabiya\.([a-z_]+)\(", source)):
            parameters = inspect.signature(getattr(tabiya, name)).parameters
            for flag in command.params:
                own = parameters[flag.name].default if flag.name in parameters else None
                if isinstance(own, int | float | str) and flag.default is not None:
                    assert type(own)(flag.default) == own, (name, flag.name)
                    compared += 1
    assert compared > 50


def test_every_function_that_takes_a_number_takes_numpys():
    plain = tabiya.plan_study(starts=4, games_per_cell=50, sds=[0.25], target=0.5)
    numpy = tabiya.plan_study(
        starts=np.int8(4), games_per_cell=np.int64(50), sds=np.array([0.25]), target=np.float32(0.5)
    )
    assert numpy.to_dict() == plain.to_dict()
    for function in filter(inspect.isfunction, public_callables()):
        annotations = " ".join(
            str(each.annotation) for each in inspect.signature(function).parameters.values()
        )
        takes_number = re.search(r"\b(int|float)\b", re.sub(r"Callable\[.*\]", "", annotations))
        if takes_number and ".stats." not in function.__module__:
            assert hasattr(function, "__wrapped__"), function.__name__
