"""Write docs/reference.md from the docstrings: `tox -e reference`."""

import inspect
import re
from pathlib import Path

import hcb
import verify
from hcb.registry import ALGORITHMS
from verify.claims.claim import Options

SHARED = inspect.getdoc(Options)
INTRODUCTION = """# API reference

Written from the docstrings by `tox -e reference`. `help()` on a name adds an example.
"""


def sections():
    for package in (verify, verify.strategies, hcb):
        items = {name: getattr(package, name) for name in package.__all__}
        yield package.__name__, {name: item for name, item in items.items() if not inspect.ismodule(item)}
    yield "hcb.algorithm", {name: hcb.algorithm(name) for name in ALGORITHMS if name != "random"}


def call(name, item):
    """A function's signature without its annotations, and with the options of claims as one."""
    if not inspect.isfunction(item):
        return name
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(item).parameters.values()]
    if SHARED in (item.__doc__ or ""):
        parameters = [p for p in parameters if p.name not in Options.__annotations__]
        parameters.append(inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD))
    return f"{name}{inspect.Signature([p for p in parameters if p.name != 'self'])}"


def escaped(text):
    """All but what stands between backticks."""
    return re.sub(
        r"(`[^`]*`)|([\\*<\[$|~]|(?<!\w)_|_(?!\w))", lambda found: found[1] or f"\\{found[2]}", text
    )


def paragraphs(docstring):
    """Without the examples. Lines of the form `name: meaning` become a list."""
    for paragraph in re.split(r"\n\n+", docstring.partition(">>>")[0].strip()):
        entries = re.split(r"(?m)^([a-z_]\w*(?:, \w+)*): ", paragraph)
        if entries[0] or not paragraph:
            yield escaped(" ".join(paragraph.split()))
            continue
        pairs = zip(entries[1::2], entries[2::2], strict=True)
        yield "\n".join(f"- `{name}`: {escaped(' '.join(meaning.split()))}" for name, meaning in pairs)


def entry(name, item):
    yield f"### `{call(name, item)}`"
    yield from paragraphs((inspect.getdoc(item) or "").replace(SHARED, ""))
    members = inspect.getmembers(item) if inspect.isclass(item) else ()
    for member, value in members:
        code = getattr(value, "fget", getattr(value, "__func__", value))
        is_ours = inspect.isfunction(code) and code.__module__.startswith(("hcb.", "verify."))
        if is_ours and code.__doc__ and not member.startswith("_") and is_listed_under(item, member):
            yield f"`.{call(member, value)}`: " + " ".join(paragraphs(inspect.getdoc(code)))


def is_listed_under(cls, member):
    """What every problem has is listed once, under Problem."""
    return cls is hcb.Problem or not (issubclass(cls, hcb.Problem) and hasattr(hcb.Problem, member))


def page():
    parts = [INTRODUCTION.strip(), "## Options of claims", *paragraphs(SHARED)]
    for title, items in sections():
        parts.append(f"## {title}")
        for name, item in items.items():
            parts += entry(name, item)
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), encoding="utf-8")
