"""Saved audits to report on. Their verdicts are given, since the pages must show whatever was saved."""

import pytest

from verify.audits.audit import Audit
from verify.claims.results import Origin, Result, Witness
from verify.report import write_pages
from verify.store import saved

BUILT_IN = Origin(code="verify.papers.someone.theorems")
MARKUP = (
    '</title></svg><script>alert(1)</script> <img src=x onerror="alert(2)"> [link](other.html) ![i](i.png) '
    "**bold** _slant_ `code` ``` ~~gone~~ $x$ a|b &amp; \\* {{ 7 * 7 }} <!-- www.example.invalid #"
)


def _claim(id, verdict="supported", **fields):
    return Result(id=id, verdict=verdict, **{"kind": "always", "origin": Origin(code="mine.py"), **fields})


def _refuted(id, found=None, **fields):
    sides = {"instance": {"x": 3}, "relation": "<=", "left": 9.0, "right": 6.0, "index": None, "details": {}}
    rest = {"statement": "", "control": False, "profile": "quick", "choices": {}, "drawn_with": ""}
    witness = Witness(claim=id, origin=BUILT_IN, **{**sides, **rest, "statistics": None, **(found or {})})
    return _claim(id, "refuted", witness=witness, **fields)


@pytest.fixture
def claim():
    return _claim


@pytest.fixture
def refuted():
    return _refuted


@pytest.fixture
def publish(tmp_path):
    def save_and_write(*results):
        saved.save(Audit(results, 7, "deep", 1e-6, {"numpy": "2.1"}), tmp_path)
        write_pages(tmp_path)
        return tmp_path

    return save_and_write


@pytest.fixture
def paper():
    """Theorem 1 holds despite a broken step and a refuted variant; Theorem 2 falls, and has a repair."""
    ours = {"paper": "A. Author, A Paper", "origin": BUILT_IN}
    curves = [{"label": "regret", "y": [1, 3, 9], "low": [0, 2, 8], "high": [2, 4, 10]}]
    plot = {
        "title": "Regret",
        "x_label": "T",
        "y_label": "R",
        "log": True,
        "x": [1, 10, 100],
        "curves": curves,
    }
    rounds = {"Rounds": {f"quantity number {n}": list(range(500)) for n in range(12)}}
    one, two = {"source": "Theorem 1", **ours}, {"source": "Theorem 2", **ours}
    return [
        _refuted(
            "p.two", {"details": rounds}, statement="It is safe.", rests_on=["p.lemma", "p.unseen"], **two
        ),
        _claim("p.one", statement="Regret is small.", rests_on=["p.middle", "p.bold"], plot=plot, **one),
        _claim(
            "p.middle", role="step", rests_on=["p.lemma"], formula=r"\sqrt{T} \le T" + " + x^2" * 40, **one
        ),
        _refuted("p.lemma", role="step", statement="Squares are small.", note="It does little harm.", **one),
        _refuted("p.bold", role="variant", statement="Regret is zero.", **one),
        _claim(
            "p.safer", "proved", role="repair", repairs="p.two", statement="The careful rule is safe.", **two
        ),
    ]


@pytest.fixture
def detailed():
    """More claims than a short report has, with every kind of evidence, and formulas too wide for a phone."""
    wide = " + ".join(f"log(T*x{n})**2" for n in range(8))
    proof = {
        "prover": "induction",
        "steps": ["At `n = 1` both sides are 1.", f"Then `Sum(1/k, (k, 1, n)) <= sqrt({wide})`."],
        "hypotheses": ["T >= K", "delta <= 1/2"],
        "constant_depends_on": ["delta", "lambda"],
    }
    search = {
        "instances": 900,
        "discarded": 70,
        "rounding": 1,
        "ranges": {
            "x": {"declared": "0 to 9", "searched": "0.25 to 8.5", "low": 0.25, "high": 8.5},
            "y": {"declared": "floats().map(lambda y: y**2)"},
        },
    }
    failure = {
        "strongest": {"instance": {"x": {"$tuple": [9, 8]}}, "left": {"$float": "inf"}, "right": 18.0},
        "boundaries": [{"argument": "x", "holds_at": 2, "fails_at": 3, "text": "It holds at 2, not at 3."}],
    }
    randomised = {"test": "betting", "alpha": 1e-8, "rounds": 3200, "log_wealth": -1.5, "departure": None}
    order = {"relation": "O", "details": {"f": "sqrt(T)*log(T)**2", "g": "`sqrt(T)`"}, "instance": {}}
    order["details"]["Why"] = {"Proved": [f"`a/(2*(b + 1)) <= sqrt({wide})`"], "So": ["It is so. " * 9]}
    aligned = r"\begin{aligned} a &\not\le b + c + d + e + f + g + h + i + j + k \\ &= c \end{aligned}"
    worst = {"exponent": [0.9, 1, 1.1], "worst_case": {"sizes": [1000, 8000], "means": [250.5, 2004.0]}}
    slow = _refuted("d.worst", kind="worst_case_growth")
    return [
        _claim("d.proof", "proved", kind="symbolic", evidence=proof, notation={r"\beta_T": "The radius."}),
        _claim("d.search", evidence=search, formula=aligned, notation={r"\beta_T": "The radius."}),
        _refuted("d.least", {"relation": ">=", "left": 6.0, "right": 9.0}, evidence=failure),
        _refuted("d.order", order, kind="symbolic", evidence={"regime": "T <= K**2"}),
        _claim("d.rate", kind="worst_case_growth", evidence=worst),
        slow.model_copy(update={"verdict": "inconclusive"}),
        _claim("d.random", evidence={"randomised": randomised | {"detectable": "It would see 5%."}}),
        _claim("d.future", kind="almost_surely", points=[[1, 2], [2, 3]], evidence={"paths": [{}]}),
        _claim("d.twin", control="refuted", control_change="a = 1", control_statement="Half as wide."),
        _claim("d.broken", "error", reason="ValueError: `a*b`"),
    ]


@pytest.fixture
def chained():
    """A paper's chain whose second link is false, and a proof of two links, by the kernel and by rules."""

    def link(verdict, left, right, **more):
        return {
            "verdict": verdict,
            "relation": "<=",
            "left": left,
            "right": right,
            "latex": rf"{left} \le {right}",
        } | more

    def line(text, *steps, routine=False):
        return {"text": text, "routine": routine, "steps": list(steps)}

    def decided(links):
        ranges = [{"text": "x is real > 0", "latex": r"x \in \mathbb{R},\ x > 0"}]
        comparisons = [{"text": f"{one['left']} <= {one['right']}", "latex": one["latex"]} for one in links]
        statement = {
            "comparisons": comparisons,
            "ranges": ranges,
            "hypotheses": [{"text": "x < 9", "latex": "x < 9"}],
        }
        return {"decided": statement, "links": links}

    false = [
        link("proved", "x", "3x", place="p.tex:5", written=r"\mine \le 3 \mine"),
        link("refuted", "3*x", "2*x", place="p.tex:6", written=MARKUP),
        link("refuted", "2x", "x", reason="This one fails too."),
    ]
    slip = decided(false) | {
        "ends": link("proved", "x", "x"),
        "serving_constant": "3/2",
        "unmarked_displays": 2,
    }
    deep = line(f"At the bottom, `sqrt({' + '.join(f'x[{n}]**2' for n in range(12))}) >= 0`.")
    for _ in range(9):
        deep = line("Deeper:", deep)
    outline = [
        line("Signs first.", routine=True),
        line("Then more signs.", routine=True),
        line("By induction:", deep),
    ]
    proof = decided([link("proved", "a", "b"), link("proved", "b", "c")]) | {
        "outline": [outline, []],
        "steps": ["Take comparison 1 of 2.", "By induction:", "Take comparison 2 of 2.", "By a limit."],
        "checked_by": "rules",
        "conditions": ["y > 0", "Ne(z, 0)"],
    }
    covered = {
        "sizes": {"n": [1, 200]},
        "ranges": {"x": [0.5, 8.0]},
        "points": 1200,
        "control": "Its twin fell.",
    }
    stuck = decided([link("supported", "u", "v")]) | {"stuck_on": "`u <= w`", "covered": covered}
    symbolic = {"kind": "symbolic", "paper": "A Paper", "paper_reading": "Norms are Euclidean."}
    return [
        _refuted("c.slip", kind="symbolic", origin=Origin(code="p.tex"), paper="p.tex", evidence=slip),
        _claim("c.proof", "proved", evidence=proof, formula=r"1 \le 0", rests_on=["c.middle"], **symbolic),
        _claim("c.middle", "proved", role="step", rests_on=["c.open"], **symbolic),
        _claim("c.open", role="step", evidence=stuck, **symbolic),
    ]


@pytest.fixture
def markup():
    return MARKUP


@pytest.fixture
def marked_up():
    """Claims with markup in every text that a user can write."""
    names = "statement", "reason", "paper", "source", "reading", "note", "control_change", "control_statement"
    texts = dict.fromkeys(names, MARKUP) | {"origin": Origin(code=f"{MARKUP}\n```\n.py")}
    texts |= {"notation": {MARKUP: MARKUP}, "evidence": {"ranges": {MARKUP: {"declared": MARKUP}}}}
    labels = dict.fromkeys(("title", "x_label", "y_label"), MARKUP)
    plot = {**labels, "log": False, "x": [0, 1], "curves": [{"label": MARKUP, "y": [0, 1]}]}
    found = {"instance": {MARKUP: MARKUP}, "details": {MARKUP: {MARKUP: [MARKUP]}, "lines": "a\n\n# b\n- c"}}
    formula = r"\text{</math><script>alert(3)</script>} \href{other.html}{x} \style{color:red}{y}"
    return [
        _refuted("m.one", found, plot=plot, formula=formula, rests_on=["m.two", MARKUP], **texts),
        _claim(
            "m.two", role="step", control="refuted", learner=MARKUP, formula=f"{{\n```\n{MARKUP}", **texts
        ),
        _claim("m." + "long" * 40, "error", reason="\x00\x1b[31m\u202e" + "x" * 300),
    ]
