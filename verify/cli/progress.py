"""Progress on standard error: a bar on a terminal, and plain lines in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn


@contextmanager
def progress(title: str, total: float) -> Iterator[Callable[[float, str], None]]:
    """Yields `show(done, news)`. A log gets a line for each piece of news that is not empty."""
    if not sys.stderr.isatty():

        def log(done: float, news: str) -> None:
            if news:
                print(f"[{done / total:4.0%}] {news}", file=sys.stderr, flush=True)

        yield log
        return
    news_column = TextColumn("{task.fields[news]}", markup=False)
    columns = TextColumn(title, markup=False), BarColumn(20), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, news_column, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=total, news="")
        yield lambda done, news: bar.update(task, completed=done, news=news)
