"""What the pages say of symbolic claims: their statements, links, proofs and premises."""

import html
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import verify
from verify.claims.results import Origin
from verify.cli.output import print_table
from verify.report import pages, steps

PAPER = Path(__file__).parents[3] / "examples/paper.tex"
both = pytest.mark.parametrize("name", ["index.html", "audit.md"])


def signs(formula):
    return formula[1].replace(r"\le ", "≤").replace(r"\ne ", "≠")


def text_of(path):
    """What a reader sees, without spaces, and with Markdown's formulas as the HTML has them."""
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".md":
        source = MarkdownIt("commonmark").enable("table").render(source)
        source = re.sub(r"\$<code>(.*?)</code>\$", signs, source)
    return "".join(html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", "", source)).split())


def in_order(text, *phrases):
    for phrase in phrases:
        _, found, text = text.partition("".join(phrase.split()))
        assert found, phrase


@both
def test_what_was_judged_comes_before_a_free_formula(publish, chained, name):
    in_order(
        text_of(publish(chained[1]) / name),
        *["typeset from the code", "For all:", "x > 0", "Given: x < 9", "each side is defined: y > 0; z ≠ 0"],
        *["a ≤ b", "b ≤ c", "was not itself checked", "1 ≤ 0" if name == "index.html" else r"1 \le 0"],
    )


@both
def test_each_link_is_stated_above_its_own_proof(publish, chained, name):
    text = text_of(publish(*chained) / name)
    in_order(
        text, "trust sympy", "Link 1: a ≤ b", "Signs first.", "At the bottom", "Link 2: b ≤ c", "By a limit."
    )
    assert "Takecomparison" not in text


def test_routine_steps_are_folded_unless_they_are_the_whole_proof(publish, chained, claim):
    page = (publish(*chained) / "index.html").read_text(encoding="utf-8")
    assert "<summary>2 routine steps</summary><ul><li>Signs first.</li><li>Then more signs.</li></ul>" in page
    plain = claim("a", "proved", evidence={"outline": [[{"text": "Algebra.", "routine": True, "steps": []}]]})
    assert "<ol><li>Algebra.</li></ol>" in (publish(plain) / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["index.html", "audit.md", "witnesses/c.slip.md"])
def test_only_the_first_false_link_is_marked_so(publish, chained, markup, name):
    text = text_of(publish(*chained) / name)
    in_order(text, "Link 1", r"\mine \le 3 \mine", "Link 2", "the first false link", markup, "Link 3")
    in_order(text, "This one fails too.", "The two ends", "Derived bound", "(3/2)")
    assert text.count("thefirstfalselink") == 1


@both
def test_a_papers_reading_and_unchecked_displays_come_once_above_its_verdicts(publish, chained, name):
    text = text_of(publish(*chained) / name)
    in_order(text, "2 displays are not marked, and were not checked.", "refuted", "Euclidean.", "proved")
    assert text.count("NormsareEuclidean.") == text.count("2displays") == 1


@both
def test_a_proof_names_the_premises_that_it_reaches(publish, chained, name):
    assert (
        "Proved,giventhepremisec.open(supported)." in text_of(publish(*chained) / name).split("evidence")[0]
    )
    assert "premisec.open(notinthisaudit)" in text_of(publish(*chained[:-1]) / name)
    closed = chained[-1].model_copy(update={"verdict": "proved"})
    assert "giventhepremise" not in text_of(publish(*chained[:-1], closed) / name)


@both
def test_a_supported_statement_shows_its_search_and_where_the_prover_stuck(publish, chained, name):
    text = text_of(publish(chained[-1]) / name)
    in_order(text, "could not show u ≤ w.", "1,200 points", "Its twin fell.", "n 1 200", "x 0.5 8")
    assert "Nocontrol" not in text


def test_a_proof_loses_its_routine_steps_first_and_then_its_depth(chained):
    def shown(letters):
        argument = steps.of(chained[1], letters)
        return argument.abridged, [step.text for part in argument.parts for step in part.steps]

    whole = sum(step.letters for part in steps.of(chained[1], 10**6).parts for step in part.steps)
    assert shown(whole) == (False, ["Signs first.", "Then more signs.", "By induction:", "By a limit."])
    assert (
        shown(whole - 1) == shown(len("By induction:By a limit.")) == (True, ["By induction:", "By a limit."])
    )
    assert shown(5) == (True, [])


def test_proofs_are_abridged_only_to_fit_the_page(publish, claim, monkeypatch):
    lines = [{"text": f"Step {n} is long. " * 9, "routine": n > 0, "steps": []} for n in range(60)]
    result = claim("a", "proved", evidence={"outline": [lines]})
    whole = (publish(result) / "index.html").read_bytes()
    monkeypatch.setattr(pages, "PAGE_BYTES", len(whole) - 1)
    folder = publish(result)
    brief = (folder / "index.html").read_bytes()
    assert (b"Step 59" in whole, b"abridged" in whole) == (True, False)
    assert (b"Step 0" in brief, b"Step 59" in brief, b"abridged" in brief) == (True, False, True)
    assert "Step 59" in (folder / "audit.md").read_text(encoding="utf-8")


def test_a_checks_cause_has_no_backticks_but_a_learners_exception_keeps_its_own(publish, refuted):
    origin = Origin(code="verify.conformance", arguments={"learner": "a.py:A", "reference": "ucb1"})
    cause = "The bonus is `sqrt(2/n)`; try `--set c=1`."
    found = refuted("a", {"details": {"likely cause": cause}}, origin=origin, reason=cause)
    assert "`" not in text_of(publish(found) / "index.html")
    crash = refuted("a", origin=origin, reason="Its select raised ValueError: `a*b`")
    assert "`a*b`" in text_of(publish(crash) / "index.html")


@pytest.mark.thorough
def test_a_real_paper_on_the_page_and_in_the_terminal(tmp_path, capsys):
    audit = verify.audit(str(PAPER), out=tmp_path)
    pages.write(tmp_path)
    text = text_of(tmp_path / "index.html")
    in_order(text, "1 display is not marked", "hcb replay proofs/etc.commit.json in this page's folder")
    in_order(text, "paper.tex:46 the first false link As written", r"\frac{T}{e \sqrt{2 m}} As read")
    assert "`" not in text
    assert (tmp_path / "proofs/etc.commit.json").is_file()
    print_table(audit)
    printed = "".join(capsys.readouterr().out.split())
    in_order(
        printed, "link 1 proved", "link 2 refuted", "paper.tex:46 written: m + T", "read as:", "link 3 proved"
    )
