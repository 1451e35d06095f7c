from pathlib import Path

import pandas as pd
import pytest

from tabiya import InputError
from tabiya.report.chart import Chart
from tabiya.report.files import write_report
from tabiya.report.folder import check_report_folder
from tabiya.report.page import Finding, Gallery, Page, Section

TABLE = pd.DataFrame({"x": [1]})


def report(folder, name):
    """A report whose page, table and figure all bear the name."""
    chart = Chart(name, name, 1, lambda axes: None)
    page = Page(name, "", [Finding(name)], [], [Section("", galleries=[Gallery("", "", [chart])])])
    return write_report(page, {"games": TABLE.assign(x=name), name: TABLE}, folder)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".report-lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize("name", ["report.html", "tables/games.csv"])
@pytest.mark.parametrize("was_ours", [False, True])
def test_a_users_file_is_refused_before_the_work_and_after(tmp_path, name, was_ours):
    if was_ours:
        report(tmp_path, "old")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="left untouched"):
        check_report_folder(tmp_path, ["games"], [])
    with pytest.raises(InputError, match="left untouched"):
        report(tmp_path, "new")
    assert contents(tmp_path) == before


def test_a_users_figure_keeps_its_name_and_ours_takes_another(tmp_path):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/new.png").write_text("mine")
    report(tmp_path, "new")
    report(tmp_path, "new")
    assert (tmp_path / "figures/new.png").read_text() == "mine"
    assert {path.name for path in tmp_path.glob("figures/*")} == {
        "new.png",
        "new-2.png",
        "new-2.svg",
    }


def test_an_input_is_not_replaced_even_by_another_name(tmp_path):
    report(tmp_path / "out", "old")
    (tmp_path / "link.csv").symlink_to(tmp_path / "out/tables/old.csv")
    with pytest.raises(InputError, match="is an input"):
        check_report_folder(tmp_path / "out", ["games"], [tmp_path / "link.csv"])


def test_a_folder_that_cannot_be_made_is_refused_at_once(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError, match="is a file"):
        check_report_folder(tmp_path / "file/out", [], [])


def test_a_report_of_the_first_release_is_replaced(tmp_path):
    report(tmp_path / "out", "old")
    (tmp_path / "out/.report-files").write_text("games.csv\nold.csv\nold.png\nold.svg\n")
    report(tmp_path / "out", "new")
    report(tmp_path / "fresh", "new")
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh")


@pytest.mark.parametrize("failure", [OSError("No space left"), KeyboardInterrupt()])
def test_a_failure_while_drawing_leaves_the_old_report(tmp_path, monkeypatch, failure):
    report(tmp_path, "old")
    before = contents(tmp_path)

    def fail(chart):
        raise failure

    monkeypatch.setattr(Chart, "render", fail)
    with pytest.raises(type(failure)):
        report(tmp_path, "new")
    assert contents(tmp_path) == before


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("failure", [KeyboardInterrupt, SystemExit])
@pytest.mark.parametrize("moves_before", range(5))
def test_a_stop_among_the_last_moves_mixes_no_reports(tmp_path, monkeypatch, failure, moves_before):
    """Ctrl-C lets the report finish. A kill leaves no page, and nothing for the next to miss."""
    out, moved, replace = tmp_path / "out", [], Path.replace
    report(out, "old")

    def stop_once(path, target):
        if ".report-draft" in path.parts and not path.name.endswith(".part"):
            moved.append(path)
            if len(moved) == moves_before + 1:
                raise failure
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", stop_once)
        with pytest.raises(failure):
            report(out, "named")
    assert (out / "report.html").exists() or failure is SystemExit
    if (out / "report.html").exists():
        assert not [name for name in contents(out) if "old" in name]
        assert (out / "tables/games.csv").read_text() == "x\nnamed\n"
    report(out, "anonymous")
    report(tmp_path / "fresh", "anonymous")
    assert contents(out) == contents(tmp_path / "fresh")
