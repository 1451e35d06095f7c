"""The manual's examples, links, tables and citations.

Blocks of `sh` and `python` are run, page by page. Those of `shell` are long, or need the internet
or the reader's own files, and their commands are only parsed.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

from tabiya.cli import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNNERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}
WRITTEN_PAGES = [page for page in PAGES if page.name != "api.md"]  # That one is generated.
SOURCES = ["the opening paper", "HandiChess", "the outcome-prediction paper", "MoveLens"]


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [(language, text) for language, text in found if language in languages]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_are_well_formed(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    for _, text in blocks(page, "sh", "shell"):
        for line in re.findall(
            r"(?:^|&& )tabiya ([^&\n]*)", text.replace("\\\n", ""), re.MULTILINE
        ):
            command, words = typer.main.get_command(app), shlex.split(line, comments=True)
            while hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            command.make_context(line, words)


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(page.name for page in PAGES[1:])


@pytest.mark.parametrize("page", WRITTEN_PAGES, ids=lambda page: page.name)
def test_a_page_links_to_each_source_that_it_names(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)
    text = " ".join(prose.lower().split())
    assert not re.search(r"\bthe paper\b", text)
    for name in map(str.lower, SOURCES):
        assert name not in text or f"#{name.replace(' ', '-')})" in text, name


@pytest.mark.parametrize("page", WRITTEN_PAGES, ids=lambda page: page.name)
def test_no_table_cell_holds_a_list_of_numbers(page):
    number = r"[+\u2212]?[\d.,]*\d%?"
    cells = re.findall(r"(?<=\|) (.*?) (?=\|)", page.read_text("utf-8"))
    assert not [cell for cell in cells if re.match(rf"{number}(, | \[| \(|\u2013){number}", cell)]


@pytest.mark.slow
@pytest.mark.usefixtures("shared_home")
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, *RUNNERS)], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    variables = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    }
    for language, text in blocks(page, *RUNNERS):
        command = [*RUNNERS[language], text]
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, text + done.stderr
