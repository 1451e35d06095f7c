import pandas as pd

from tabiya.report.files import write_report
from tabiya.report.page import Finding, Page


def test_a_new_report_clears_the_last_ones_files_and_no_others(tmp_path):
    page = Page("Title", "", [Finding("Yes.")], [], [])
    table = pd.DataFrame({"x": [-1], "y": ["-1"]})
    write_report(page, {"old": table}, tmp_path)
    (tmp_path / "tables/mine.csv").write_text("mine")
    write_report(page, {"new": table}, tmp_path)
    assert {path.name for path in (tmp_path / "tables").iterdir()} == {"mine.csv", "new.csv"}
    assert (tmp_path / "tables/new.csv").read_text() == "x,y\n-1,'-1\n"


def test_a_quoted_command_is_set_as_code_and_stays_text(tmp_path):
    page = Page("Title", "", [Finding("Yes.", ["Run `tabiya x <b>`."])], [], [])
    assert "Run <code>tabiya x &lt;b&gt;</code>." in write_report(page, {}, tmp_path).read_text()
