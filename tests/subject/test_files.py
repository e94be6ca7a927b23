import json
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hcb
from hcb.io import files

EXAMPLES = sorted((Path(__file__).parents[2] / "examples/problems").glob("*.toml"))
BANDIT = 'kind = "bandit"\n'
LINEAR = 'kind = "linear"\ntheta = [1, 0]\nnoise = 0.1\n'
TREE = 'kind = "hierarchical"\ntheta = [1]\nnoise = 0\nfeatures = [[1], [1]]\ncost_thetas = [[1], [1]]\n'
MDP = 'kind = "episodic"\nsteps = 2\nstart = 0\nrewards = [[0], [1]]\n'
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("problems")

    def load(name, content, **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return hcb.load_problem(folder / name, **options)

    return load


def as_toml(keys):
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_files_as_people_save_them_give_the_clean_result(path, load):
    text = path.read_text()
    keys = tomllib.loads(text)
    clean, pretty = hcb.make_problem(keys).to_dict(), json.dumps(keys, indent=2)
    floats = json.loads(pretty, parse_int=float)
    for name, content in [
        ("p.toml", text),
        ("p.toml", "\ufeff" + text.replace("\n", "\r\n")),
        ("q.TOML", "# [[[[[[[[[[ it's \"a.b.c.d.e.f.g.h.i.j\n" + text.strip()),
        ("p.toml", as_toml(floats | {"kind": keys["kind"].title()})),
        ("p.json", pretty),
        ("q.JSON", "\ufeff" + pretty.replace("\n", "\r\n")),
        ("p.json", "/* [[[[[[[[[[\n */" + pretty.replace("\n", ' // "note"\n') + " # end"),
    ]:
        assert load(name, content).to_dict() == clean, content


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.toml", BANDIT + "means = [0.5]\nmeen = 1", "line 3: unknown key 'meen'"),
        ("p.toml", BANDIT + "means = [0.5]\nmeans = [1]", "duplicate key (at line 3, column 12): 'means"),
        ("p.json", '{"means": [1],\n"kind": "bandit",\n"means": [0]}', "line 3: duplicate key 'means'"),
        ("p.toml", BANDIT + "means = [0.5, nan]", "line 2: means[1] = nan must be a finite number"),
        ("p.json", '{"kind": "bandit", "means": [NaN]}', "means[0] = nan must be a finite number"),
        ("p.json", '{"kind": "bandit", "means": [1e999]}', "means[0] = inf must be a finite number"),
        ("p.json", '{"kind": "bandit", "means": [' + "9" * 5000 + "]}", "5000 digits"),
        ("p.toml", BANDIT + "means = [0.5, true]", "means[1] = True must be a number"),
        ("p.toml", BANDIT + 'means = [0.5, "0.2"]', "means[1] = '0.2' must be a number"),
        ("p.toml", BANDIT + "means = [0.5, 1.5]", "means[1] = 1.5 must be at most 1"),
        ("p.toml", BANDIT + "means = [0.1 0.2]", "need commas between them (at line 2, column 14)"),
        ("p.toml", BANDIT, "means is missing"),
        ("p.toml", "", "kind is missing"),
        ("p.toml", LINEAR + "features = [[1, 0], [1]]", "line 4: features[1] has 1 entries"),
        ("p.toml", TREE + "parents = [1, -1]\nthresholds = [1, 1]", "parents[0]"),
        ("p.toml", TREE + "parents = [-1, 0]\nthresholds = [1, 0.5]", "thresholds leave no feasible path"),
        ("p.toml", MDP + "transitions = [[[1, 0]], [[0.5, 0.4]]]", "transitions[1][0] = 0.9 must be 1"),
        ("p.toml", BANDIT + "means = " + "[" * 100_000, "nesting of means, at line 2, passes the limit of 8"),
        ("p.toml", BANDIT + "a = " + "{a = " * 100_000, "nesting of a, at line 2"),
        ("p.toml", BANDIT + "a." * 100_000 + "a = 1", "nesting of a dotted key, at line 2"),
        ("p.toml", "[" + '"a" . ' * 100_000 + "a]", "nesting of a dotted key, at line 1"),
        ("p.json", '{"means": ' + "[" * 100_000, "nesting of means, at line 1"),
        ("p.json", "[0.1, 0.5]", "must hold one object"),
        ("p.json", '{"kind": "bandit",\n', "not valid JSON"),
        ("p.toml", BANDIT.encode("utf-16"), "not UTF-8"),
        ("p.yaml", BANDIT, "a .toml, .json or .csv file, or gym:ENV_ID"),
        ("p.xlsx", "", "save its table of rewards as CSV"),
        ("p.toml", BANDIT.encode("utf-16-le"), "may be UTF-16: save it again"),
        ("p.toml", (BANDIT + "# caf\xe9").encode("cp1252"), "not UTF-8 text: save it again"),
        ("p.toml", BANDIT + "means = [1/3, 2/3]", "arithmetic such as 1/3: write the number in decimals"),
        ("p.json", '{"means": [0.5,\n1 / 3]}', "arithmetic such as 1 / 3"),
        ("p.toml", BANDIT + "means = [sqrt(2)]", "arithmetic such as sqrt(2)"),
        ("p.toml", BANDIT + "means = [.5]", ".5 needs a digit"),
        ("p.toml", BANDIT + "means = [1.]", "1. needs a digit"),
        ("p.toml", BANDIT + "means = [50%]", "50% is a percentage"),
        ("p.toml", BANDIT + "means = [0,5; 0,6]", "decimal comma"),
        ("p.toml", BANDIT + "noise = 0,5", "decimal comma"),
        ("p.toml", BANDIT + "means = [0.5; 0.6]", "not semicolons"),
        ("p.toml", BANDIT + "means = (0.5, 0.6)", "square brackets"),
        ("p.toml", BANDIT + "means = [\u22120.5]", "typeset dash"),
        ("p.toml", BANDIT + "means =\xa0[0.5]", "invisible character '\\xa0'"),
        ("p.toml", BANDIT + "shuffle = True", "write True in lower case"),
        ("p.toml", "kind = bandit", 'needs quotes, as "bandit"'),
        ("p.toml", "kind = \u201cbandit\u201d", "curly quotes"),
        ("p.toml", 'kind: "bandit"', "with no colon"),
        ("p.json", "{'kind': 'bandit'}", "double quotes"),
        ("p.json", '{"means": [1],\n}', "no comma before a closing bracket"),
        ("p.toml", 'kind = "table"\nrewards = "gone.csv"', "line 2: rewards in gone.csv: cannot read it"),
        ("p.csv", "", "no numbers"),
        ("p.csv", "a,b\n0.5,\n1,0", "line 2 has an empty cell"),
        ("p.csv", "a,b,c\n0.5,1,\n1,0,", "line 2 has an empty cell"),
        ("p.csv", "0.5,1\n1", "line 2 has 1 cells"),
        ("p.csv", "NA,NA\n1,0", "line 1 has 'na'"),
        ("p.csv", "1/2,1/3\n1,0", "line 1 has '1/2'"),
        ("p.csv", "n,a\n1,0.5\n2,0.5\n3,0.5", "may number the rounds"),
        ("p.csv", "a,b,Total\n1,1,2", "may sum up the others"),
        ("p.csv", "0,1,2\n1,0,1", "may number the arms"),
        ("p.csv", "0,1\n0.5,0.25", "may number the arms"),
        ("p.csv", "round,a\n1,0.5\nTotal,0.5", "line 3 has the label 'total'"),
        ("p.csv", 'a,b\n"1,234",5', "thousands or decimals"),
        ("p.csv", "a;b\n1.234;0,5", "thousands or decimals"),
        ("p.csv", "a;b\n1.234;5", "thousands or decimals"),
        ("p.csv", "0.5,1".encode("utf-16"), "may be UTF-16"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(name, content, message, load):
    with pytest.raises(hcb.InputError, match=f"{name}.*{re.escape(message)}"):
        load(name, content)


@pytest.mark.parametrize(
    "content",
    [
        "0.5,0\n1,-0.25\n0,1",
        "\ufeffleft,right\r\n0.5,0\r\n1,-0.25\r\n0,1\r\n\r\n",
        "caf\xe9;th\xe9\n0,5;0\n1;-0,25\n0;1\n".encode("cp1252"),
        "sep=;\nMy rewards;;\n;;\na;b;\n0.5;0;\n;;\n1;-0.25;\n0;1;",
        '"a, b","c"\n"0,5","0"\n"1","-0,25"\n"0","1"',
        "a\tb\n50%\t0%\n100%\t\u221225%\nFALSE\tTRUE",
        "Round,a,b\n1, 5E-01 ,0\n2,1,-.25\n3,0,1",
        "a,b,t\n0.5,0,10\n1,-0.25,20\n0,1,30",
        ",0,1\n0,0.5,0.0\n1,1.0,-0.25\n2,0.0,1.0",
        ",a,b\n,0.5,0\n,1,-0.25\n,0,1",
        "date,a,b\r2024-01-01,0.5,0\r2024-01-02,1,-0.25\r2024-01-03,0,1",
    ],
    ids=ascii,
)
def test_a_table_as_spreadsheets_save_it_gives_the_clean_result(content, load):
    rewards = [[0.5, 0], [1, -0.25], [0, 1]]
    assert load("r.CSV", content).to_dict() == hcb.Table(rewards).to_dict()
    named = load("p.toml", 'kind = "Table"\nrewards = "r.CSV"\nshuffle = true')
    assert named.to_dict() == hcb.Table(rewards, shuffle=True).to_dict()


def test_rewards_may_look_like_numbering(load):
    assert load("r.csv", "0,1\n1,0").rewards.tolist() == [[0, 1], [1, 0]]
    assert load("r.csv", "arm 0,arm 1\n0,1\n1,5\n2,5").rewards.tolist() == [[0, 1], [1, 5], [2, 5]]


def test_the_size_limit_is_exact(load, monkeypatch):
    text = BANDIT + "means = [1]"
    monkeypatch.setattr(files, "MAX_CHARACTERS", len(text))
    assert load("p.toml", text).optimal_value == 1
    with pytest.raises(hcb.InputError, match=f"limit of {len(text)} characters"):
        load("p.toml", text + " ")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(hcb.InputError, match=r"absent\.toml: cannot read it: No such file"):
        hcb.load_problem(tmp_path / "absent.toml")


def test_steps_replace_those_of_the_file(load):
    text = MDP + "transitions = [[[0, 1]], [[0, 1]]]"
    assert load("p.toml", text, steps=7).optimal_value == 6  # One step to reach the state that pays 1.
    with pytest.raises(hcb.InputError, match="cannot set steps"):
        load("p.toml", BANDIT + "means = [1]", steps=7)


@st.composite
def problems(draw):
    def table(*shape, low=0.0, high=1.0):
        entries = st.floats(low, high)
        for size in reversed(shape):
            entries = st.lists(entries, min_size=size, max_size=size)
        return draw(entries)

    n, dim = draw(st.integers(1, 4)), draw(st.integers(1, 3))
    kind = draw(st.sampled_from(["bandit", "linear", "hierarchical", "scalable", "episodic"]))
    if kind == "bandit":
        return {"kind": kind, "means": table(n), "k": draw(st.integers(1, n))}
    if kind == "episodic":
        rows = [[[p, 1 - p] for p in row] for row in table(2, n)]
        return {"kind": kind, "steps": dim, "start": n % 2, "rewards": table(2, n), "transitions": rows}
    keys = {"kind": kind, "theta": table(dim, low=-1e9), "noise": table(), "features": table(n, dim)}
    if kind == "scalable":
        return keys | {"cost_theta": table(dim), "threshold": table(low=0.1)}
    if kind == "hierarchical":
        return keys | {"parents": [-1] * n, "cost_thetas": table(1, dim), "thresholds": [dim]}
    return keys


@seeded
@given(keys=problems())
def test_every_number_survives_the_round_trip(keys, load):
    assert load("p.toml", as_toml(keys)).to_dict() == keys
    assert load("p.json", json.dumps(hcb.make_problem(keys).to_dict())).to_dict() == keys


def loads_or_is_refused(load, name, content):
    try:
        keys = load(name, content).to_dict()
    except hcb.InputError as error:
        return name in str(error)
    return load("again.json", json.dumps(keys, allow_nan=False)).to_dict() == keys


scalars = st.none() | st.booleans() | st.integers(-2, 5) | st.floats() | st.text(max_size=3)
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("a"), inner)
)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
@settings(seeded, max_examples=60)
@given(data=st.data())
def test_a_damaged_file_loads_or_is_refused_and_never_crashes(path, data, load):
    text = path.read_text()
    keys = tomllib.loads(text)
    keys[data.draw(st.sampled_from(sorted(keys)))] = data.draw(values)
    assert loads_or_is_refused(load, "p.json", json.dumps(keys))
    cut, name = data.draw(st.integers(0, len(text))), data.draw(st.sampled_from(["p.toml", "p.json"]))
    extra = data.draw(st.text("[]{}\"'#/*\\,.=\n\r\x00-e1", max_size=4))
    assert loads_or_is_refused(load, name, text[:cut] + extra + text[cut + data.draw(st.integers(0, 9)) :])
