"""The flag `pytest --claims`. pytest loads this in every project, so it stands apart and imports nothing.

A project may have a `verify.py`, a `--claims` or an old pytest of its own. Without the flag, none is touched.
"""

from __future__ import annotations

from collections.abc import Generator
from importlib.util import find_spec
from pathlib import Path

import pytest

_FLAG = "hcb_verify_claims"
_HELP = "also run each hcb-verify claim in a test file, which passes if it is proved or supported"


def pytest_addoption(parser: pytest.Parser) -> None:
    summary = f"{_HELP}. Or write --claims, unless your project has an option of that name"
    parser.getgroup("hcb-verify").addoption("--hcb-claims", action="store_true", dest=_FLAG, help=summary)


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> Generator[None, None, None]:
    """Take `--claims` only if it was given, and the project's conftests and plugins have left it free."""
    yield
    if "--claims" in args and "--claims" in parser.parse_known_and_unknown_args(args)[1]:
        parser.getgroup("hcb-verify").addoption("--claims", action="store_true", dest=_FLAG, help=_HELP)


def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption(_FLAG):
        return
    found = find_spec("verify")
    if found and found.origin and not Path(found.origin).with_name("pytest_plugin.py").exists():
        raise pytest.UsageError(f"--claims needs hcb-verify's package verify, which {found.origin} hides")
    from verify.pytest_plugin import ClaimCollector

    config.pluginmanager.register(ClaimCollector())
