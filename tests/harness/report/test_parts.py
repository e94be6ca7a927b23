import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from verify.report import chart, graph, markdown, tables, witness
from verify.report.contents import Theorem

PIECES = [*"\\`*_[]()<>!#&|~$-+=:.;/1a \n", "amp", "<b>", "---", "1."]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip))
def test_a_viewer_shows_escaped_text_as_it_was_written(text):
    viewer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for place, path in ("{}", "p"), ("## {}", "h2"), ("| {} |\n|---|", "table/thead/tr/th"):
        page = ElementTree.fromstring(f"<r>{viewer.render(place.format(markdown.escape(text)))}</r>")
        assert (page.findtext(path), len(page.find(path))) == (" ".join(text.split()), 0)


def test_plain_mathematics_needs_no_escapes():
    assert markdown.escape("B_T <= 2 in [0, 1], d < 3") == "B_T <= 2 in [0, 1], d < 3"


@pytest.mark.parametrize(
    ("verdicts", "standing"),
    [
        (["proved"], "proved"),
        (["proved", "supported"], "supported"),
        (["supported", "inconclusive"], "partly supported"),
        (["inconclusive"], "inconclusive"),
        (["supported", "error"], "error"),
        (["proved", "refuted"], "partly refuted"),
        (["refuted", "refuted"], "refuted"),
    ],
)
def test_a_theorems_standing(claim, verdicts, standing):
    assert Theorem("", [claim("a", verdict) for verdict in verdicts], None).standing == standing


def test_a_shared_step_is_drawn_once_below_all_that_rests_on_it():
    drawn = graph.lay_out(["top"], {"top": ["base", "a", "b"], "a": ["base"], "b": ["base"]}, 10)
    assert list(drawn.rows.items()) == [("top", 0), ("a", 1), ("b", 2), ("base", 3)]
    assert (len(drawn.arrows), drawn.circular, drawn.left_out) == (5, [], 0)


def test_cycles_and_long_chains_end():
    links = {"a": ["b", "a"], "b": ["a"]}
    assert graph.lay_out(["a"], links, 10) == graph.Graph(
        {"a": 0, "b": 1}, [("a", "b")], [("a", "a"), ("b", "a")], 0
    )
    assert graph.nearest(["a"], links, 8) == {"a": [], "b": ["a"]}
    assert graph.lay_out(["0"], {str(n): [str(n + 1)] for n in range(4999)}, 30).left_out == 4970


def test_sides_show_enough_digits_to_differ(refuted):
    found = refuted("a", {"left": 1.000000002, "right": 1.0, "index": [4]}).witness
    assert "1.000000002 > 1 at index [4]" in witness.inequality(found)
    found = refuted("a", {"left": {"$float": "inf"}, "relation": "=="}).witness
    assert "inf ≠ 6" in witness.inequality(found)


def test_an_instance_keeps_every_digit_and_its_arrays_their_indices(refuted):
    instance = {"x": 0.1 + 0.2, "case": {"p": [[[1, 0]], [[0.25, 0.75]]], "ragged": [[1], [], ["a"]]}}
    shown = witness.numbers(refuted("a", {"instance": instance}))[0]
    assert shown.values == [("x", "0.30000000000000004"), ("case.ragged", "[[1], [], ['a']]")]
    rows = [["[0, 0]", "1", "0"], ["[1, 0]", "0.25", "0.75"]]
    assert (shown.tables, shown.abridged) == ([tables.Table("case.p", ["index", "[0]", "[1]"], rows)], False)


def test_an_abridged_table_keeps_its_ends_and_the_failing_row(refuted):
    found = refuted("a", {"details": {"Rounds": {"t": list(range(10_000))}}, "index": [77]})
    shown = witness.numbers(found, 500)[1]
    assert " ".join(cell for (cell,) in shown.tables[0].rows) == "0 1 2 3 … 77 … 9996 9997 9998 9999"
    assert shown.abridged


def _plotted(claim, x, y, log=False):
    plot = {"title": "", "x_label": "", "y_label": "", "log": log, "x": x, "curves": [{"label": "y", "y": y}]}
    return chart.charts(claim("a", plot=plot))[0]


def test_a_power_law_is_straight_on_log_axes(claim):
    drawn = _plotted(claim, [1, 100, 10_000], [1, 10, 100], log=True)
    middle = f"{(chart.LEFT + chart.RIGHT) // 2} {(chart.BOTTOM + chart.TOP) // 2}"
    assert drawn.curves[0].line == f"M{chart.LEFT} {chart.BOTTOM} {middle} {chart.RIGHT} {chart.TOP}"
    assert [label for _, label in drawn.y.ticks] == ["1", "10", "100"]


def test_thinning_keeps_a_spike(claim):
    line = _plotted(claim, list(range(20_000)), [n == 7777 for n in range(20_000)]).curves[0].line
    assert len(line) < 5000
    assert str(chart.TOP) in line.split()[1::2]


def test_a_violation_lies_above_the_line_of_equality(claim):
    dots = chart.charts(claim("a", "refuted", points=[[2, 1]]))[0].curves[0].dots
    assert dots == f"M{(chart.LEFT + chart.RIGHT) // 2} {chart.TOP}h0"


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    "y", [[], [0, 0], [None], [5], [-1, -1], [5e-324, 1e-320], [-1e308, 1e308], [1e-299, 1e299]]
)
def test_awkward_values_stay_in_the_frame(claim, y, log):
    drawn = _plotted(claim, y, y, log)
    numbers = [float(n) for n in re.findall(r"[^Mh ]+", drawn.curves[0].line + drawn.curves[0].dots)]
    assert all(0 <= number <= chart.RIGHT for number in numbers)
    assert drawn.y.ticks
    assert all(chart.TOP <= at <= chart.BOTTOM for at, _ in drawn.y.ticks)


def test_a_log_scale_never_drops_a_violation(claim):
    spread = [[0.001, 0.01], [1, 2], [50, 100]]
    loose, violated = (chart.charts(claim("a", points=[*spread, point]))[0] for point in ([0, 1], [1, 0]))
    assert (loose.x.log, violated.x.log) == (True, False)
    assert "leaves out 1" in loose.remarks[0]
