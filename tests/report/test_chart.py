from concurrent.futures import ThreadPoolExecutor

import matplotlib

from tabiya.report.chart import Chart
from tabiya.report.figures import label_rows


def chart(label, seen=None):
    def draw(axes):
        if seen is not None:
            seen.append(dict(matplotlib.rcParams))
        axes.plot([0, 1])
        label_rows(axes, [label, "$\\no{$"])

    return Chart(label, label, 2, draw)


def test_threads_draw_the_same_bytes_and_leave_the_users_settings_alone():
    before, seen = dict(matplotlib.rcParams), []
    charts = [chart(f"${number}$", seen) for number in range(6)]
    alone = [each.render() for each in charts]
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(Chart.render, charts)) == alone
    assert [*seen, dict(matplotlib.rcParams)] == [before] * 13
    assert b">$0$</text>" in alone[0]["svg"]


def test_a_figure_is_the_callers_to_change_save_and_show(tmp_path):
    figure = chart("$x$").figure()
    figure.axes[0].set_xlabel("Mine")
    figure.savefig(tmp_path / "figure.pdf")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert figure._repr_png_().startswith(b"\x89PNG")
