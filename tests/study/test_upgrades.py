"""A new version of a format must leave runs resumable, and registrations valid."""

import shutil

import pytest
from helpers import DATA, edit, records, spec_text

import tabiya
from tabiya.runtime.storage import formats
from tabiya.study.design.protocol import RegisteredProtocol
from tabiya.study.design.spec_file import parse_spec
from tabiya.study.runs.records import Records

pytestmark = pytest.mark.usefixtures("no_figures")


def retitled(document):
    return document | {"title": document.get("title", "Opening study") + " (upgraded)"}


def with_another_column_first(database):
    for table in ("study", "launches", "games", "faults", "decisions"):
        database.execute(f"CREATE TABLE wider AS SELECT 'new' AS added, * FROM {table}")
        database.execute(f"DROP TABLE {table}")
        database.execute(f"ALTER TABLE wider RENAME TO {table}")
    return database


@pytest.mark.parametrize(("top", "title"), [("", "x (upgraded)"), ("format = 2", "x")])
def test_a_spec_without_a_format_is_of_the_first(monkeypatch, top, title):
    monkeypatch.setattr(formats.SPEC, "upgrades", [retitled])
    spec = parse_spec(spec_text(top=f'{top}\ntitle = "x"'))
    assert (spec.format, spec.title) == (2, title)


@pytest.mark.parametrize(
    ("file_format", "step"),
    [
        (formats.SPEC, retitled),
        (formats.PROTOCOL, lambda record: record | {"tabiya": "upgraded"}),
        (formats.RUN, with_another_column_first),
    ],
    ids=["spec", "protocol", "run"],
)
def test_a_registered_run_resumes_after_a_new_version(tmp_path, monkeypatch, file_format, step):
    spec = tmp_path / "spec.toml"
    spec.write_text(
        spec_text(
            top='hypotheses = [{ name = "h", test = "start" }]',
            rules="max_plies = 6, at_cap = 'draw'",
        )
    )
    digest = tabiya.register_study(spec, tmp_path, games_per_cell=3).to_frame().iloc[0, -1]
    tabiya.run_study(spec, tmp_path, games_per_cell=3, workers=1)
    whole = records(tmp_path)
    edit(tmp_path, "DELETE FROM games WHERE number > 2")

    monkeypatch.setattr(file_format, "upgrades", [*file_format.upgrades, step])
    report = tabiya.run_study(spec, tmp_path, games_per_cell=3, workers=1)
    assert records(tmp_path) == whole
    assert "Confirmatory:" in str(report)
    assert ("(upgraded)" in str(report)) == (file_format is formats.SPEC)
    protocol, digest_now = RegisteredProtocol.read(tmp_path / "protocol.md")
    assert (digest_now, protocol.tabiya == "upgraded") == (digest, file_format is formats.PROTOCOL)


def test_a_runs_newer_spec_is_not_taken_for_damage(tmp_path):
    folder = shutil.copytree(DATA / "formats" / "run-1", tmp_path / "run")
    edit(folder, "UPDATE study SET spec = json_set(spec, '$.format', 9)")
    with pytest.raises(tabiya.InputError, match=r"run\.sqlite: this is spec format 9"):
        tabiya.study_status(folder)


def test_a_spec_that_tabiya_writes_says_its_format(tmp_path, monkeypatch):
    monkeypatch.setattr(formats.SPEC, "upgrades", [retitled])
    tabiya.play_match(["random", "random"], tmp_path, games=2, workers=1)
    with Records.open(tmp_path) as stored:
        assert "upgraded" not in stored.spec.title
        assert stored.spec_text.startswith("format = 2")
