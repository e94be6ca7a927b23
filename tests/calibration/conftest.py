"""Each measurement has a quick, seeded part for CI, and a `slow` one that docs/error-rates.md reports."""

import pytest


@pytest.fixture
def figure(request):
    """Show a measured figure at the end of the run."""
    return lambda text: request.node.user_properties.append(("figure", f"{request.node.name}: {text}"))


def pytest_terminal_summary(terminalreporter):
    for outcome in ("passed", "failed"):
        for report in terminalreporter.stats.get(outcome, []):
            for name, text in report.user_properties:
                if name == "figure":
                    terminalreporter.write_line(text)
