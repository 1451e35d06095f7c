"""The public API is documented, and is all that the examples need."""

import inspect
import re
from pathlib import Path

import pytest

import tabiya
from scripts.api_reference import PAGE, reference

ROOT = Path(__file__).parents[2]
FUNCTIONS = [name for name in tabiya.__all__ if name.islower()]


def test_the_reference_is_up_to_date():
    assert PAGE.read_text("utf-8") == reference(), "run `make api`"


def test_type_checkers_see_the_same_names():
    source = Path(tabiya.__file__).read_text("utf-8")
    assert set(re.findall(r"(\w+) as \1\b", source)) == {*tabiya.__all__, "__version__"}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_docstring_gives_the_arguments_the_result_and_an_example(name):
    function = getattr(tabiya, name)
    text, signature = inspect.getdoc(function), inspect.signature(function)
    assert [each for each in signature.parameters if f"\n    {each}: " not in text] == []
    assert "\nExample:\n" in text
    if name not in ("monitored_by", "serve_uci", "serve_app"):
        assert "\nReturns:\n" in text


@pytest.mark.parametrize("name", FUNCTIONS)
def test_what_a_function_returns_can_be_imported(name):
    returned = inspect.signature(getattr(tabiya, name)).return_annotation
    if isinstance(returned, str) or getattr(returned, "__module__", "").startswith("tabiya."):
        assert getattr(returned, "__name__", returned) in tabiya.__all__


def test_examples_and_the_manual_use_only_public_names():
    for path in [*ROOT.glob("examples/*.py"), *ROOT.glob("docs/*.md"), ROOT / "README.md"]:
        text = path.read_text("utf-8")
        assert not re.search(r"(from|import) tabiya\.", text), path
        used = set(re.findall(r"(?<![\w/.-])tabiya\.(\w+)", text))
        assert used - {*tabiya.__all__, "__version__"} == set(), path
