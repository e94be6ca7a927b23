"""Rows, columns, remarks and orders."""

import pytest

from verify.claims.chains import links_in
from verify.claims.places import Malformed


def links(reading):
    return "; ".join(f"{link.left} {link.relation} {link.right}" for link in links_in(reading.comparisons))


@pytest.mark.parametrize(
    "display",
    [
        r"$$ a \leq b = c. $$",
        r"\[ a \leqslant b \quad = \quad c \,, \]",
        r"\begin{equation*}\begin{split} a &\le b \\ &= c \end{split}\end{equation*}",
        r"\begin{equation}\label{x}\begin{aligned}[t] a \le{}& b \\[2pt] ={}& c; \end{aligned}\end{equation}",
        r"\begin{eqnarray} a & \le & b \nonumber \\ & = & c \end{eqnarray}",
        r"\begin{multline*} a \le b = \\ = c \end{multline*}",
        r"\begin{alignat}{2} a &\le b &&= c \end{alignat}",
        r"&a \\ &\overset{(i)}{\le} b \tag*{Jensen} \\ &\stackrel{\text{(ii)}}= c \qedhere \\",
        r"a &\le b && \text{for } x \le \unknown \\ &= c && (\ref{x})",
        r"a &\le b \quad \text{by Jensen} \\ &= c \qquad \text{(since $x \le 1$)}",
        r"a &\le b \quad \text{Cauchy--Schwarz} \\ &= c \quad (\text{Jensen})\text{.}",
        r"a \le b \text{ (Jensen) } = c \quad \text{rearranging terms}",
        r"a &\le b \\ \intertext{and so} &= c",
        r"a &\le \smash[b]{b} \displaybreak[0] \\ &= c",
        r"$$ a \le b = c \eqno(2) $$",
        r"a \le b, \quad b = c",
        r"a \le b \qquad \text{and} \qquad b = c",
        r"a &\le b & b &= c",
        r"\text{(i)} \; a &\le b \\ \text{(ii)} \; b &= c",
    ],
)
def test_one_pair_of_links_in_many_settings(read, display):
    assert links(read(display)) == "a <= b; b == c"


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"a &\le b \\ &\quad - c \le 2", "a <= b - c; b - c <= 2"),
        (r"a &\le b \\ -c &\le 2", "a <= b; -c <= 2"),
        (r"a &\le b \\ &\qquad \times c", "a <= b*c"),
        (r"a &\le b + \\ &\phantom{\le} + c", "a <= b + c"),
        (r"a &\le 2 \left( b \right. && \text{half} \\ &\quad \left. {} + c \right)", "a <= 2*b + 2*c"),
        (r"\begin{eqnarray*} a &\le& b \\ && + c \end{eqnarray*}", "a <= b + c"),
        (r"T \le 2T = \mathcal{O}(T) = O(T^2)", "T <= 2*T; 2*T O T; T O T**2"),
        (r"T + K = T + O(K) + O(1)", "K O K + 1"),
        (r"K - T \le O(K)", "Max(0, K - T) O K"),
        (r"1 \le 2 < 3", "1 <= 2; 2 < 3"),
    ],
)
def test_a_formula_goes_on_or_begins_anew(read, display, expected):
    assert links(read(display)) == expected


def test_an_order_knows_what_grows_and_whether_it_hides_logarithms(read):
    plain, tilde = read(r"T = O(T) = \widetilde{\mathcal{O}}(T)").comparisons
    assert (plain.hides_logs, tilde.hides_logs, str(tilde.growing)) == (False, True, "(T, K)")


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"x^2 \le x \quad \text{for all } x \in [0, 1].", ["x >= 0", "x <= 1"]),
        (r"x \le y \quad \text{if $x \le 0$ and $y \ge 0$}", ["x <= 0", "y >= 0"]),
        (r"r_t \le t \qquad \forall t \in [n]", ["t <= n"]),
        (r"r_t \le 1 \quad \text{(for } t = 0, \dots, n\text{)}", ["t <= n"]),
    ],
)
def test_a_condition_in_the_display_is_a_hypothesis(read, display, expected):
    assert list(map(str, read(display).hypotheses)) == expected


@pytest.mark.parametrize(
    "display",
    [
        r"a \le b \quad \text{with probability } c",
        r"a \le b \quad \text{for large } T",
        r"a \le b \quad \text{as } T \to \infty",
        r"a \le b \quad \text{or} \quad b \le a",
        r"a \le b \quad \text{which gives } b \le c",
        r"a \le b \quad \text{by Lemma 2, if } b \ge 1",
        r"a \le b \quad (x > 0)",
        r"a \le b \, \text{est error}",
        r"a \le b \implies a \le c",
        r"a \le b, \quad b \le c \quad \text{if } a \ge 1",
        r"a \le b \quad -c \le 2",
        r"a &\le b - \\ &- c",
        r"a \le b \text{ - } c",
        r"a \le b \text{ log } T",
        r"\sqrt{x}^2 = x, \quad x \ge 0",
        r"a \le b \ge c",
        r"a \approx b",
        r"a \overset{\text{def}}{=} b",
        r"a + b",
        r"V \le V",
        r"T = K \cdot O(T)",
        r"T = T + O(K) - O(K)",
        r"\tilde{O}(T) = O(T)",
        r"T = \Omega(T)",
        r"a \le \begin{cases} 1 & x > 0 \\ 0 \end{cases}",
    ],
)
def test_what_may_change_the_claim_is_never_dropped(read, display):
    with pytest.raises(Malformed, match=r"^p\.tex:5: .+: \w"):
        read(display)


def test_each_link_has_the_line_of_its_sign_and_its_own_text(read):
    display = (
        "\\half{a}\n  &\\leq b % why\n \\\\ % &\\le 0 \\\\\n &\\quad + c && \\text{so} \\\\\n &\\same 2."
    )
    found = links_in(read(display, r"\def\half#1{\frac{#1}{2}} \def\same{=}").comparisons)
    assert [(link.place, link.written) for link in found] == [
        ("p.tex:7", r"\half{a} \leq b + c"),
        ("p.tex:10", r"b + c \same 2"),
    ]
