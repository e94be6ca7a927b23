import re
import shlex
from html.parser import HTMLParser

import pytest
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import verify
from verify.claims.encoding import decode
from verify.claims.results import Origin, Statistics
from verify.cli.parser import parse
from verify.report import write_pages
from verify.statistics import rare
from verify.store import saved

VIEWER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Page(HTMLParser):
    """What a reader of index.html, or of a Markdown file in a viewer, is shown."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.parts = set(), [], []
        source = path.read_text(encoding="utf-8")
        is_markdown = path.suffix == ".md"
        self.source = VIEWER.render(source) if is_markdown else re.sub(r"(?s)<style>.*?</style>", "", source)
        self.feed(self.source)
        self.text = " ".join("".join(self.parts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes
        self.parts.append(" " * (tag in ("div", "dd", "td", "th", "li", "tr")))

    def handle_data(self, data):
        self.parts.append(data)

    def values(self, name):
        return [value for key, value in self.attributes if key == name]


both = pytest.mark.parametrize("name", ["index.html", "audit.md"])


@both
def test_the_summary_gives_each_theorem_its_break_and_its_repair(publish, paper, name):
    summary = Page(publish(*paper) / name).text.partition("The evidence")[0]
    one, two = summary.index("Theorem 1 supported"), summary.index("Theorem 2 refuted")
    assert "Its proof has a gap at p.lemma." in summary[one:two]
    assert "p.bold" not in summary[one:two]
    assert "Its proof breaks at p.lemma. Repair: p.safer (proved)." in summary[two:]


@both
def test_the_wording_is_fair(publish, paper, claim, name):
    text = Page(publish(*paper) / name).text
    for words in "ours and model-derived", "Supported is not proved", "It does little harm.", "does not make":
        assert words in text
    text = Page(publish(claim("mine.a", paper="My paper")) / name).text
    assert "model-derived" not in text
    assert "No control" in text


@both
def test_a_learners_failure_is_not_laid_on_the_paper(publish, refuted, name):
    result = refuted("p.a", paper="A Paper", source="Theorem 1", learner="mine.py:make", guarantee_of="ucb")
    text = Page(publish(result) / name).text
    assert "Guarantees of ucb, tested on mine.py:make" in text
    assert "A Paper" not in text


@both
def test_a_check_reads_as_a_check(publish, claim, refuted, name):
    arguments = {"learner": "my ucb.py:make", "reference": "ucb1", "settings": {"arms": 3}}
    origin = Origin(code="verify.conformance", builder="claims", arguments=arguments)
    folder = publish(refuted("check.decisions", origin=origin), claim("check.seed", origin=origin))
    text = Page(folder / name).text
    assert "Does my ucb.py:make conform to ucb1? It does not: 1 of 2 checks found a fault." in text
    assert "hcb check 'my ucb.py:make' --as ucb1 --set arms=3 --seed 7 --profile deep" in text
    assert "theorem" not in text.lower()
    assert Page(folder / "witnesses/check.decisions.md").text.startswith("A fault in my ucb.py:make")


def test_the_command_holds_all_that_the_result_depends_on(publish, claim, paper):
    mine = claim("mine.a", origin=Origin(code="-it's mine.py"), learner="a b.py:make", guarantee_of="ucb")
    lines = re.findall(r"```sh\nhcb (.*)", (publish(mine, paper[1]) / "audit.md").read_text())
    first, second = (parse(shlex.split(line)) for line in lines)
    assert (first.selectors, first.learner) == (["./-it's mine.py"], [("ucb", "a b.py:make")])
    assert (second.selectors, second.seed, second.profile, second.alpha) == (["p.one"], 7, "deep", 1e-6)


@pytest.mark.parametrize("name", ["index.html", "audit.md", "witnesses/m.one.md"])
def test_users_text_stays_text(publish, marked_up, markup, name):
    page = Page(publish(*marked_up) / name)
    assert not page.tags & {"script", "img", "em", "s"}
    assert not {"other.html", "i.png", "color:red"} & {value for _, value in page.attributes}
    assert not page.values("onerror")
    for label in "Reading", "Note", "Finding":
        assert re.search(f"{label}:? {re.escape(markup)}", page.text)
    assert not re.search("[\x00\x1b\u202e]", page.text)


def test_every_link_leads_somewhere(publish, paper, claim):
    folder = publish(*paper, claim("pone"))  # Without its dot, p.one would have the same anchor in a viewer.
    page = Page(folder / "index.html")
    assert len(set(page.values("id"))) == len(page.values("id"))
    for target in set(page.values("href")) - {"data:,"}:
        assert target[1:] in page.values("id") if target[0] == "#" else (folder / target).is_file()
    headings = re.findall(r"(?m)^#+ (.*)", (folder / "audit.md").read_text())
    slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    slugs = [f"{slug}-{n}" if (n := slugs[:i].count(slug)) else slug for i, slug in enumerate(slugs)]
    for path in folder.rglob("*.md"):
        for target in Page(path).values("href"):
            assert target[1:] in slugs if target[0] == "#" else (path.parent / target).is_file()
    assert {"#pone-supported", "#pone-supported-1"} <= set(Page(folder / "audit.md").values("href"))


def test_a_witness_page_is_enough_to_confirm_a_real_counterexample(tmp_path):
    @verify.always("mine.square", given={"x": st.integers(0, 9)})
    def square(x):
        """A square is at most twice its root."""
        table = {"k": range(1, x + 1), "k-th odd number": range(1, 2 * x, 2)}
        return verify.at_most(x * x, 2 * x, details={"Terms": table})

    saved.save(verify.audit([square]), tmp_path)
    write_pages(tmp_path)
    text = Page(tmp_path / "witnesses/mine.square.md").text
    for words in "A square is at most twice its root.", "x 3", "9 > 6", "Terms k k-th odd number 1 1 2 3 3 5":
        assert words in text  # 3 is the least whole number with x^2 > 2x.
    assert "Left side against right" in Page(tmp_path / "index.html").text


def test_a_statistical_witness_shows_its_test(publish, refuted):
    test = Statistics(test="a test", alpha=1e-9, seed=42, samples=1000, failures=300, mean=0.3, bound=0.1)
    folder = publish(refuted("a", {"statistics": test}, kind="with_probability", points=[[0.3, 0.1]]))
    for name in "index.html", "audit.md", "witnesses/a.md":
        for words in "300 of 1,000 fresh draws", "allows 0.1", "a test, seed 42", "1e-09":
            assert words in Page(folder / name).text
    assert "Failure rate against delta" in Page(folder / "index.html").text


@pytest.mark.parametrize(
    ("kind", "relation", "name", "words"),
    [
        (
            "with_probability",
            "<=",
            rare.NAME,
            "From 1,000 steered draws, its failure rate is estimated at 0.3,",
        ),
        ("in_expectation", ">=", "a test", "a mean of 0.3, where the claim needs at least 0.5."),
        ("in_expectation", "==", "a test", "a mean of 0.3, where the claim needs 0.5."),
    ],
)
def test_each_statistical_test_is_told_in_its_own_terms(publish, refuted, kind, relation, name, words):
    test = Statistics(test=name, alpha=1e-9, seed=42, samples=1000, failures=900, mean=0.3, bound=0.5)
    result = refuted("a", {"statistics": test, "relation": relation}, kind=kind)
    assert words in Page(publish(result) / "index.html").text


def test_a_controls_witness_gets_no_page(publish, claim, refuted):
    twin = refuted("a", {"control": True}).witness
    folder = publish(claim("a", control="refuted", control_overrides={"scale": "0.5"}, control_witness=twin))
    assert [path.name for path in (folder / "witnesses").iterdir()] == ["a_control.json"]
    words = "The same claim with scale set to 0.5. This false twin was refuted by the same search, at x = 3."
    assert words in Page(folder / "index.html").text


def test_pages_repeat_and_survive_a_lost_witness(publish, paper):
    folder = publish(*paper)
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    write_pages(folder)
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before
    (folder / "witnesses/p.two.json").unlink()
    write_pages(folder)
    assert "witnesses/p.two.json" not in Page(folder / "index.html").values("href")


@pytest.mark.thorough
def test_a_thousand_claims_in_one_chain_make_a_small_page(publish, claim):
    chain = [claim(f"c{n}", rests_on=[f"c{n + 1}"], statement="It holds.") for n in range(999)]
    folder = publish(*chain, claim("c999", "refuted"))
    assert (folder / "index.html").stat().st_size < 3_000_000
    assert (folder / "audit.md").read_text().count("has a gap at [c999]") == 999


def test_a_real_check_shows_its_branches_and_its_fault(tmp_path):
    class Stubborn:
        def __init__(self, spec, rng): ...
        def update(self, context, action, feedback): ...
        def select(self, context):
            return 0

    audit = verify.check(Stubborn, "ucb1")
    saved.save(audit, tmp_path)
    write_pages(tmp_path)
    assert audit[-1].verdict == "refuted"
    for name in "index.html", "audit.md", f"witnesses/{audit[-1].id}.md":
        text = Page(tmp_path / name).text
        assert audit[-1].reason in text
        assert "left ≤ right" not in text  # A check's two sides only count faults.
    assert "Branches exercised: the same seed twice" in Page(tmp_path / "audit.md").text


@both
def test_a_long_report_opens_with_an_overview(publish, paper, claim, name):
    more = [claim(f"p.t{n}", paper=paper[0].paper, source=f"Theorem {n}") for n in range(12, 2, -1)]
    text = Page(publish(*paper, *more) / name).text.replace(":", "").lower()
    holding = " · ".join(f"theorem {n}" for n in (1, *range(3, 13)))
    assert f"refuted theorem 2 supported {holding} a repaired statement is supported for theorem 2" in text


@pytest.mark.parametrize(
    "value", ["\ud800", {"\ud800": 1}, 10**400, {1: 2}, {}, [[[]]], b"x", [{"a": None}]], ids=range(8)
)
def test_any_instance_gets_its_page(tmp_path, value):
    odd = verify.always("odd", given={"x": st.just(value)})(lambda x: verify.at_most(1, 0))
    saved.save(verify.audit([odd]), tmp_path)
    write_pages(tmp_path)
    assert "1 > 0" in Page(tmp_path / "witnesses/odd.md").text
    assert decode(saved.load_witness(tmp_path / "witnesses/odd.json").instance) == {"x": value}


@both
def test_every_kind_of_evidence_is_shown(publish, detailed, name):
    page = Page(publish(*detailed) / name)
    text = page.text
    for words in (
        "By induction. The constant may depend on",
        "both sides are 1.",
        "Hypotheses",
        "argument declared searched x 0 to 9 0.25 to 8.5",
        "70 instances outside the assumptions, 1 instance where the sides differed only by rounding.",
        "The claim needs left ≥ right, but 6 < 9.",
        "left = inf and right = 18.",
        "x [9, 8]",
        "It holds at 2, not at 3.",
        "The stated order holds where",
        "but does not refute it.",
        "1,000 250.5 8,000 2,004",
        "3,200 rounds",
        "It would see 5%.",
        "A claim of the kind almost_surely.",
        "Half as wide. This false twin was refuted",
        "ValueError: `a*b`",
    ):
        assert words in text
    assert text.count("The radius.") == 1
    assert "a set to 1" not in text
    assert not re.search(r"sqrt\(|\*\*", text.replace("lambda y: y**2", ""))
    assert "<code>floats().map(lambda y: y**2)</code>" in page.source


def test_a_worst_instance_is_not_called_a_counterexample(publish, detailed):
    folder = publish(*detailed)
    assert "counterexample" not in Page(folder / "witnesses/d.worst.md").text
    assert "counterexample" in Page(folder / "witnesses/d.least.md").text


@both
def test_only_a_built_in_claims_own_words_have_formulas(publish, claim, paper, name):
    words = "For $5 and $10, <b> has a*b, `a*b` and \\(x^2\\)."
    texts = dict.fromkeys(["statement", "reading", "note", "control_statement"], words)
    theirs = Page(publish(claim("a", control="refuted", **texts)) / name).text
    assert theirs.count(words) == 5  # The statement is in the summary too.
    ours = Page(publish(claim("a", control="refuted", origin=paper[0].origin, **texts)) / name).text
    assert words not in ours
    assert ours.count("For $5 and $10, <b> has a*b, ") == 5


@pytest.mark.thorough
def test_the_page_holds_a_whole_witness_unless_it_would_grow_too_large(publish, refuted):
    found = {"instance": {"p": [[row + column / 100 for column in range(30)] for row in range(100)]}}
    assert "57.17" in Page(publish(refuted("a", found)) / "index.html").text
    page = publish(*(refuted(f"a{n}", found) for n in range(40))) / "index.html"
    assert "It is abridged here." in page.read_text(encoding="utf-8")
    assert page.stat().st_size < 1_000_000


def test_a_graph_shows_a_refuted_part_that_has_no_steps(publish, claim, refuted):
    parts = claim("a", source="Theorem 3", rests_on=["c"]), refuted("b", source="Theorem 3")
    assert "node refuted start" in Page(publish(*parts, claim("c", role="step")) / "index.html").values(
        "class"
    )


@both
def test_a_repaired_step_does_not_pass_for_a_repaired_theorem(publish, claim, refuted, name):
    results = [refuted(f"t{n}", source=f"Theorem {n}", rests_on=["step"] * (n == 4)) for n in range(1, 12)]
    repairs = [claim(f"{id}.mended", role="repair", repairs=id) for id in ("t2", "step")]
    failed = refuted("t3.mended", role="repair", repairs="t3")
    text = Page(publish(*results, refuted("step", role="step"), *repairs, failed) / name).text
    assert "supported for Theorem 2 A broken step is repaired in Theorem 4 " in re.sub("[.:]", "", text)


def test_each_page_says_that_it_is_ours(publish, paper):
    folder = publish(*paper)
    assert '<meta name="generator" content="hcb-verify">' in (folder / "index.html").read_text("utf-8")
    assert {path.read_text("utf-8").split("\n")[0] for path in folder.rglob("*.md")} == {
        "<!-- hcb-verify -->"
    }
