"""The commands that are read, by their part in a formula."""


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def _synonyms(table: dict[str, str]) -> dict[str, str]:
    return {spelling: usual for usual, others in table.items() for spelling in others.split()}


LETTERS = _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi "
    "pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega ell imath jmath "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
SYNONYMS = _synonyms(
    {
        r"\le": r"\leq \leqslant \leqq ≤ ⩽",
        r"\ge": r"\geq \geqslant \geqq ≥ ⩾",
        "<": r"\lt",
        ">": r"\gt",
        r"\ne": r"\neq ≠",
        ":=": r"\coloneqq \coloneq \triangleq \doteq",
        r"\in": "∈",
        "-": "\N{MINUS SIGN}",
        "*": r"\ast \star",
        ":": r"\colon",
        r"\cdot": "· ⋅",
        r"\times": "\N{MULTIPLICATION SIGN}",
        r"\infty": "∞",
        r"\wedge": r"\land",
        r"\vee": r"\lor",
        r"\top": r"\intercal",
        r"\dots": r"\ldots \cdots \dotsc \dotsb …",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "|": r"\vert",
        r"\|": r"\Vert",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\hat": r"\widehat",
        r"\tilde": r"\widetilde",
        r"\bm": r"\boldsymbol \pmb",
        r"\mathbb": r"\mathbbm \mathds \Bbb",
        r"\mathrm": r"\operatorname \mathup",
        r"\text": r"\mbox \hbox \textrm \textnormal \textup \textit \emph \textbf \textsf \textsc \texttt",
        r"\log": r"\ln",
        r"\max": r"\sup",
        r"\min": r"\inf",
        r"\overset": r"\stackrel \underset",
        r"\underbrace": r"\overbrace \boxed",
        r"\quad": r"\qquad \hfill",
        "\\\\": r"\cr",
    }
)

RELATIONS = {"<": "<", r"\le": "<=", "=": "==", r"\ge": ">=", ">": ">"}
# Every sign that parts two sides, whether or not it can be checked.
COMPARING = {*RELATIONS, ":="} | _commands("ne in succ prec succeq preceq approx sim lesssim gtrsim asymp")
SIGNS = {"+", "-"}
TIMES = {r"\cdot", r"\times", "*"}
LATTICE = {r"\wedge", r"\vee"}
OPERATORS = SIGNS | TIMES | LATTICE | {"/"}
INFIXES = COMPARING | OPERATORS
PUNCTUATION = {",", ".", ";"}
FUNCTIONS = _commands("log exp sin cos tan sinh cosh tanh arctan det max min")
TOTALS = _commands("sum prod max min")

BRACKETS = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    r"\langle": r"\rangle",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
    r"\lvert": r"\rvert",
    r"\lVert": r"\rVert",
}
BARS = {"|": r"\lvert", r"\|": r"\lVert"}  # Each opens or closes. This is what it is when it opens.
OPENING_SIZES = _commands("left mleft bigl Bigl biggl Biggl")
CLOSING_SIZES = _commands("right mright bigr Bigr biggr Biggr")
SIZES = OPENING_SIZES | CLOSING_SIZES | _commands("big Big bigg Bigg bigm Bigm middle")

# What each adds to a letter's name, in sympy's spelling where it has one.
FONTS = {
    r"\mathrm": "",
    r"\mathit": "",
    r"\mathsf": "",
    r"\mathtt": "",
    r"\mathcal": "cal",
    r"\mathscr": "scr",
    r"\mathfrak": "frak",
    r"\mathbb": "bb",
    r"\mathbf": "bold",
    r"\bm": "bm",
}
ACCENTS = {
    r"\hat": "hat",
    r"\tilde": "tilde",
    r"\bar": "bar",
    r"\overline": "bar",
    r"\underline": "_under",
    r"\check": "check",
    r"\breve": "breve",
    r"\dot": "dot",
    r"\vec": "vec",
}
SWITCHES = {
    r"\rm": r"\mathrm",
    r"\it": r"\mathit",
    r"\sf": r"\mathsf",
    r"\bf": r"\mathbf",
    r"\cal": r"\mathcal",
}

THIN_SPACES = _commands(", ! thinspace negthinspace")
WIDE_SPACES = _commands("; : > enspace enskip medspace thickspace") | {"\\ ", "~"}
# These print nothing that bears on a formula, and nor does the argument of the second lot.
INVISIBLE = {" "} | _commands(
    "nonumber notag qedhere qed displaystyle textstyle scriptstyle limits nolimits allowbreak displaybreak "
    "relax protect xspace mathstrut strut small footnotesize scriptsize normalsize nobreak par MoveEqLeft"
)
INVISIBLE_WITH_ARGUMENT = _commands(
    "label tag color textcolor phantom hphantom vphantom vspace intertext shortintertext footnote"
)
WRAPPERS = _commands(
    "ensuremath mathop mathrel mathbin mathord mathopen mathclose mathinner mathnormal "
    "lefteqn smash mathclap mathllap mathrlap shoveleft shoveright"
)
REFERENCES = _commands("ref eqref cref Cref autoref cite citep citet")

# LaTeX's own macros, which take their arguments before any macro in them is expanded.
ARGUMENT_COUNTS = {
    **dict.fromkeys([r"\frac", r"\binom", r"\overset"], 2),
    **dict.fromkeys([*FONTS, *ACCENTS, r"\text", r"\underbrace"], 1),
}
# With the arguments that each takes. All are known, so that a mark never passes one by for the next.
_DISPLAYS = {
    **dict.fromkeys(["equation", "displaymath", "dmath", "multline", "gather"], 0),
    **dict.fromkeys(["align", "flalign", "eqnarray"], 0),
    **dict.fromkeys(["alignat", "xalignat", "IEEEeqnarray", "empheq"], 1),
}
DISPLAYS = {name + star: count for name, count in _DISPLAYS.items() for star in ("", "*")}
INNER_DISPLAYS = frozenset({"split", "aligned", "alignedat", "gathered", "multlined"})

KNOWN = frozenset().union(
    *(LETTERS, SYNONYMS, SYNONYMS.values(), COMPARING, FUNCTIONS, TOTALS, BRACKETS, BRACKETS.values()),
    *(SIZES, SWITCHES, INVISIBLE, INVISIBLE_WITH_ARGUMENT, WRAPPERS, REFERENCES, ARGUMENT_COUNTS),
    _commands("sqrt eqno leqno int over choose substack forall mid prime hspace"),
)
