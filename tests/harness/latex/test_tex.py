"""Macros, conditionals and files."""

import os

import pytest

import verify
from verify.claims.chains import links_in
from verify.claims.places import Malformed
from verify.latex.meaning import display

MARKED = "% hcb let x > 0\n% hcb check it\n\\[ x \\le 1 \\]\n"


@pytest.mark.parametrize(
    ("definitions", "formula", "expected"),
    [
        (r"\newcommand{\s}{a+b}", r"2\s c", "2*a + b*c"),
        (r"\newcommand{\s}{a+b}", r"\frac\s c + x^\s", "b + x**a + (a + b)/c"),
        (r"\newcommand*\p[2][2]{#2^{#1}}", r"\p x + \p[3]{y}", "x**2 + y**3"),
        (r"\def\f#1#2{#1 - #2}", r"\f123", "-22"),
        (r"\def\f(#1;#2){#1 - #2}", r"\f(a;b)", "a - b"),
        (r"\def\make#1{\def#1##1{2##1}} \make\twice", r"\twice x", "2*x"),
        (r"\def\s{a} \providecommand{\s}{b} \providecommand{\pi}{c}", r"\s \pi", "pi*a"),
        (r"\def\s{a} \let\t=\s \renewcommand\s{b}", r"\t - \s", "a - b"),
        (r"\let\old\log \renewcommand{\log}{\old_2}", r"\log T", "log(T)/log(2)"),
        (r"\def\s{a} \begin{lemma} \def\s{b} \end{lemma} {\def\s{c}}", r"\s", "a"),
        (r"\def\[{\left[} \def\]{\right]}", r"2 \[ a + b \]", "2*a + 2*b"),
        (r"\DeclareMathOperator*{\Tr}{Tr}", r"\Tr V", "Trace(V)"),
        (r"\DeclarePairedDelimiter\abs\lvert\rvert", r"\abs*{x} a \abs[\big]{y}", "a*Abs(x)*Abs(y)"),
        (r"\NewDocumentCommand{\p}{O{2} m}{#2^#1}", r"\p{x}", "x**2"),
        (r"\expandafter\def\csname my\endcsname{a}", r"\my", "a"),
        (r"\newif\iflong \longtrue \iflong \def\s{a} \else \def\s{b} \fi", r"\s", "a"),
        (r"\def\s{a} \iffalse \ifx ab \fi \def\s{b} \fi", r"\s \iffalse + 1 \else + 2 \fi", "a + 2"),
    ],
)
def test_a_macro_is_its_text(read, definitions, formula, expected):
    (link,) = links_in(read(rf"{formula} \le 0", definitions).comparisons)
    assert str(link.left) == expected


@pytest.mark.parametrize(
    "definition",
    [
        r"\def\s{\s}",
        r"\def\s{\s\s}",
        r"\def\t#1{\t{#1#1}} \def\s{\t x}",
        r"\ifnum\day>1 \def\s{x} \else \def\s{2} \fi",
        r"\documentclass{article} \ifthenelse{\boolean{a}}{\def\s{x}}{\def\s{2}}",
        r"\def\t{x} \edef\s{\t}",
    ],
)
def test_a_macro_that_cannot_be_expanded_costs_only_the_claims_that_use_it(displays, definition):
    marked = displays(f"{definition} \\s \\[ \\s \\]\n% hcb check bad\n\\[ \\s \\le 1 \\]\n{MARKED}")
    assert display.read(marked["it"]).comparisons
    with pytest.raises(Malformed, match=r"^p\.tex:3: "):
        display.read(marked["bad"])


def test_only_displays_that_are_printed_count(tmp_path):
    hidden = "% hcb check hidden\n\\[ 1 \\le 0 \\]\n"
    (tmp_path / "p.tex").write_text(
        f"\\begin{{document}} $a$$b$ \\$ 5\\% \\verb|$$| \\\\[2pt] % \\[\n\\[ 1 \\] $$ 2 $$\n"
        f"\\iffalse\n{hidden}\\fi \\begin{{verbatim}}\n{hidden}\\end{{verbatim}}\n% {hidden[:-14]}"
        f"{MARKED}\\end{{document}}\n{hidden}"
    )
    (result,) = verify.audit(tmp_path / "p.tex")
    assert (result.id, result.evidence["unmarked_displays"]) == ("it", 2)


@pytest.mark.parametrize(
    "text",
    [
        "% hcb check lost\n",
        "\\begin{lemma}\n% hcb check lost\n$x \\le 1$ \\end{lemma} \\[ 1 \\le 2 \\]\n",
        "\\begin{equation}\n% hcb check lost\n1 \\le 2 \\end{equation} \\[ 1 \\le 2 \\]\n",
        "% hcb check lost\n\\begin{mymaths} 2 \\le 1 \\end{mymaths} \\[ 1 \\le 2 \\]\n",
    ],
)
def test_a_mark_never_slips_to_another_display(displays, text):
    marked = displays(text + MARKED)
    assert display.read(marked["it"]).comparisons
    with pytest.raises(Malformed, match="no display is marked"):
        display.read(marked["lost"])


@pytest.mark.parametrize(("start", "end"), [("", "\r\n"), ("", "\r"), ("\ufeff", "\n")])
def test_any_line_ends_and_a_byte_order_mark(tmp_path, monkeypatch, start, end):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.tex").write_bytes((start + MARKED.replace("\n", end)).encode() + b"H\xf6lder")
    (claim,) = verify.find_claims("p.tex")
    assert links_in(claim())[0].place == "p.tex:3"


def test_an_input_is_pasted_with_its_path_from_the_main_file(tmp_path, monkeypatch):
    (tmp_path / "paper/parts").mkdir(parents=True)
    (tmp_path / "paper/main.tex").write_text("\\def\\parts{parts}\\input{\\parts/one}")
    (tmp_path / "paper/parts/one.tex").write_text("\\input parts/two.tex \n\\endinput\n% hcb check late")
    (tmp_path / "paper/parts/two.tex").write_text(MARKED)
    monkeypatch.chdir(tmp_path)
    (claim,) = verify.find_claims("paper/main.tex")
    assert links_in(claim())[0].place == "paper/parts/two.tex:3"


@pytest.mark.parametrize("name", ["../outside", "{folder}/outside.tex", "link", "up/outside"])
def test_nothing_outside_the_folder_is_read(tmp_path, name):
    (tmp_path / "paper").mkdir()
    (tmp_path / "outside.tex").write_text(MARKED)
    os.symlink(tmp_path / "outside.tex", tmp_path / "paper/link.tex")
    os.symlink(tmp_path, tmp_path / "paper/up")
    (tmp_path / "paper/p.tex").write_text(f"\\input{{{name.format(folder=tmp_path)}}}")
    with pytest.raises(verify.UsageError, match=r"p\.tex:1: .* outside the paper's folder"):
        verify.find_claims(tmp_path / "paper/p.tex")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Only words.", "holds no claims: put `% hcb check ID`"),
        (MARKED + "% hcb asume x > 1", r"p\.tex:4: .*did you mean assume"),
        (MARKED * 2, r"p\.tex:5: the id it is taken"),
        (MARKED.replace(" it", " Lemma_1"), r"p\.tex:2: the id 'Lemma_1' must be"),
        (MARKED + r"\input{gone}", r"p\.tex:4: there is no file gone"),
        (r"\input{p}", "input itself"),
        (MARKED + r"\[ x", r"p\.tex:4: this display is never closed"),
        (r"\iffalse" + MARKED, r"p\.tex:1: .*never closed"),
        (MARKED.encode("utf-16").decode("latin-1"), "save it as UTF-8"),
        ("x" * 2_000_001, "limit of 2,000,000 characters"),
    ],
    ids=lambda value: ascii(value[-20:]),
)
def test_a_file_that_cannot_be_read_is_a_usage_error(tmp_path, text, message):
    (tmp_path / "p.tex").write_text(text)
    with pytest.raises(verify.UsageError, match=message):
        verify.find_claims(tmp_path / "p.tex")


def test_a_display_is_quoted_to_the_end_of_its_environment(displays):
    written = r"\begin{equation} x \le 1 \end{equation}"
    assert displays(f"% hcb let x > 0\n% hcb check it\n{written} and so on")["it"].written == written
