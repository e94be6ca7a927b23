"""`let`, `assume` and `grow`, and where each holds."""

import pytest
import sympy as sp

from verify.claims.chains import links_in
from verify.claims.places import Malformed
from verify.latex.meaning import display

SHORT = [r"let z_t \in \mathbb{R}^d", r"assume \|z_t\|^2 \le 1 \text{ for } t \in [T]"]


def left(reading):
    return links_in(reading.comparisons)[0].left


def given(reading):
    return list(map(str, reading.hypotheses))


@pytest.mark.parametrize(
    ("declaration", "inside", "outside"),
    [
        (r"z \in \mathbb{N}", [1, 2], [0, 1.5]),
        (r"z \in \mathbb N_0", [0, 1], [-1, 0.5]),
        (r"z \in \mathbb{Z}", [-3, 0], [0.5]),
        (r"z \in \mathbb{R}", [-1.5, 0], []),
        (r"z \in \mathbb{R}_{\geq 0}", [0, 0.5], [-1]),
        (r"z \in (0, 1]", [0.5, 1], [0, 2]),
        (r"z \in [-1, 1/2)", [-1, 0], [-2, 0.5]),
        (r"z \in [2, \infty)", [2, 9.5], [1]),
        (r"z \in \{0, 1\}", [0, 1], [0.5, 2]),
        (r"w, z > 0", [0.5], [0]),
        (r"z \ge 0", [0], [-1]),
        (r"z < 0", [-1], [0]),
        (r"z \in \mathbb{N}; z \ge 2", [2], [1, 2.5]),
    ],
)
def test_a_declaration_admits_just_its_set(read, declaration, inside, outside):
    reading = read(r"z \le 1", f"let {declaration}")
    z = left(reading)

    def admits(value):
        number = sp.nsimplify(value)
        assumed = all(getattr(number, f"is_{fact}") == holds for fact, holds in z.assumptions0.items())
        return assumed and all(hypothesis.subs(z, number) for hypothesis in reading.hypotheses)

    assert all(map(admits, inside))
    assert not any(map(admits, outside))


def test_names_that_print_alike_are_one_and_others_differ(read):
    names = r"let \hat\mu_k, \mu^*, \epsilon, \varepsilon, \Delta_{\min}, \Delta_k, R_T, x_0, s', V^\pi \ge 0"
    same = r"\widehat{\mu}_1 - \hat{\mu_1} + \mu^\star - \mu^{*} + \Delta_{\min} - \Delta_\text{min}"
    assert left(read(rf"{same} + s' - s^\prime + \mu^{{*2}} - {{\mu^*}}^2 = 0", names)) == 0
    apart = left(read(r"\epsilon + \varepsilon + \Delta_{\min} + R_T + x_0 + x + V^\pi = 0", names))
    assert len(apart.args) == 7
    assert all(term.is_Symbol for term in apart.args)


def test_a_vector_hides_a_sequence_of_its_letter(read):
    assert str(left(read(r"r_1 \le 1", r"let r \in \mathbb{R}^d"))) == "r[0, 0]"


def test_a_definition_captures_no_index(read, value_of):
    side = left(read(r"\sum_{s=1}^n A_s f(s, 2) \le 1", r"let A_t := \sum_{s=1}^t r_s; f(x, n) := x^n"))
    assert value_of(side, {"n": 2, "r": {(1,): 3, (2,): 5}}) == 3 * 1 + (3 + 5) * 4


def test_an_index_has_only_the_assumptions_that_its_range_meets(read):
    sums = left(read(r"\sum_{i=1}^n r_i + \sum_{j=0}^n r_j + \sum_{k=-n}^n r_k \le 1")).args
    signs = {
        each.variables[0].name: (each.variables[0].is_positive, each.variables[0].is_nonnegative)
        for each in sums
    }
    assert signs == {"i": (True, True), "j": (None, True), "k": (None, None)}


@pytest.mark.parametrize(
    ("comments", "formula", "expected"),
    [
        ([r"assume r_t \le a \text{ for } t = 1, \dots, n"], "r_1", ["for_all(r[t] <= a, (t, 1, n))"]),
        ([r"assume r_t \le a, \quad \forall t \in [n]"], "r_1", ["for_all(r[t] <= a, (t, 1, n))"]),
        ([r"assume r_t \le a \text{ for all } 0 \le t < n"], "r_1", ["for_all(r[t] <= a, (t, 0, n - 1))"]),
        ([r"assume r_t \le 1"], r"r_0 + \sum_{s=1}^n r_s", ["r[0] <= 1", "for_all(r[s] <= 1, (s, 1, n))"]),
        ([r"assume r_t \le q_t; q_t \le 1"], "r_k", ["r[k] <= q[k]", "q[k] <= 1"]),
        ([r"assume r_{t+1} \le r_t"], r"\sum_{t=1}^n r_t", ["for_all(r[t + 1] <= r[t], (t, 1, n))"]),
        ([r"let w_t \in [0, 1]"], "w_{n+1}", ["w[n + 1] <= 1"]),
        ([r"let w_t \in [0, x]"], "x", ["0 <= x"]),
        ([r"let s \in \mathbb{N}; W(s) \in [0, 1]"], "W(n)", ["W[n] <= 1"]),
        ([r"assume x \le y \le a; b \le 1"], "x", ["x <= y", "y <= a"]),
        ([r"assume x \le y", r"assume y \le 1", r"assume b \le 1"], "x", ["x <= y", "y <= 1"]),
        ([r"assume x, y \ne 0"], "x + y", ["Ne(x, 0)", "Ne(y, 0)"]),
        ([r"let k \in [K]; V \succ 0"], "K + d", []),
        ([r"let V \succ 0"], r"\|u\|_{V^{-1}}^2", ["Q.positive_definite(V)"]),
        ([r"assume r_{t+1} \le q_t"], "r_{n+1}", ["r[n + 1] <= q[n]"]),
        (SHORT, r"\|z_n\|^2", ["Implies(n <= T, Trace(z_n.T*z_n) <= 1)"]),
        ([*SHORT, r"assume n \le T"], r"\|z_n\|^2", ["Trace(z_n.T*z_n) <= 1", "n <= T"]),
        ([r"let z \in \mathbb{C}"], "x", []),
    ],
)
def test_a_claim_gets_the_hypotheses_that_bear_on_it(read, comments, formula, expected):
    assert given(read(rf"{formula} \le 1", *comments)) == expected


@pytest.mark.parametrize(
    ("comment", "formula", "mend"),
    [
        (r"assume r_{t+1} \le r_t", "r_n", "needs a range"),
        (r"assume r_{t+1} \le 1", "r_n", "needs a range"),
        (r"assume r_t \le q_{t+1}; q_{t+1} \le r_{t+1}", "r_1", "needs a range"),
        (r"assume r_n \le 1", r"\sum_{n=1}^K r_n", r"\text{ for }"),
        (r"assume x^2 \le 1 \text{ for } x \ge 0", "x", "another letter"),
        (r"assume e^{-z} \le a \text{ for } z \ge 0", "a", "may be real"),
        (r"assume 0 \le x, y \le 1", "x", "two readings"),
        (r"assume z \le 1", "x", "not declared"),
        (r"assume a \le 0", "x", "false for all"),
        (r"assume x > 0 \wedge y > 0", "x", "comma"),
        ("assume x != 0", "x", r"\ne"),
        ("assume x = O(T)", "x", "constant"),
        ("let z = 1", "x", ":="),
        (r"let z > 0, w > 0", "x", ";"),
        (r"let z \in \mathbb{R}_+", "z", "not a set"),
        (r"let z_n \ge 0", r"\sum_{n=1}^K z_n", "does not vary"),
        ("let r_0 := 0", r"\sum_{t=1}^n r_{t-1}", "name of its own"),
        (r"let x^2 \le 1", "x^2", "hcb assume"),
        (r"let z_t \in \mathbb{R}^d", r"\sum_{t=1}^n \|z_t\|", "rows of a matrix"),
        ("let f(x) := x", "f(x, y)", "1 argument"),
    ],
)
def test_a_comment_that_cannot_be_read_as_meant_is_refused(read, comment, formula, mend):
    with pytest.raises(Malformed, match=r"^p\.tex:[46]: ") as refusal:
        read(rf"{formula} \le 1", comment)
    assert mend in str(refusal.value)


def test_a_recurrence_between_vectors_is_refused_unless_it_is_at_one_index(read):
    sequence, step = r"let z_t \in \mathbb{R}^d", "assume z_{t+1} = z_t"
    assert given(read("z_{t+1} = z_t", sequence, r"let t \in \mathbb{N}", step)) == ["Eq(z_(t+1), z_t)"]
    with pytest.raises(Malformed, match="ties vectors"):
        read("z_{t+2} = z_t", sequence, step)


SCOPES = r"""
% hcb let x, y \in \mathbb{R}
% hcb assume x \le y
\begin{theorem}\label{main}
% hcb assume y \le 2
\end{theorem}
\begin{lemma}
% hcb assume y \le 1
% hcb let z > 0
\end{lemma}
Some words. \begin{remark} More. \end{remark}
\begin{proof}
% hcb check inherits
\[ y \le z \]
% hcb let x > 0
% hcb check hides
\[ x \le y \]
\end{proof}
% hcb check ended
\[ y \le z \]
\begin{proof}
% hcb check orphan
\[ y \le 0 \]
\end{proof}
\begin{lemma} No comments. \end{lemma}
\begin{proof}[Proof of Theorem~\ref{main}]
% hcb check deferred
\[ y \le 0 \]
\end{proof}
"""


def test_a_comment_holds_to_the_end_of_its_environment_and_in_its_proof(displays):
    marked = displays(SCOPES)
    assert given(display.read(marked["inherits"])) == ["x <= y", "y <= 1"]
    assert given(display.read(marked["hides"])) == ["x' <= y", "y <= 1"]
    assert given(display.read(marked["orphan"])) == ["x <= y"]
    assert given(display.read(marked["deferred"])) == ["x <= y", "y <= 2"]
    with pytest.raises(Malformed, match="z is not declared"):
        display.read(marked["ended"])
