"""A run of compiled classes, held to their Python source.

Python has the last word. Where compiled code raises, be it an error or a doubt, the run goes back to the last
state that Python made, and Python plays on past that round. It raises there or it does not. And at sampled
rounds both play from the same state, so that a difference that no rule foresaw becomes an error.
"""

import contextlib
import inspect
import io
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from hcb.errors import InputError
from hcb.jit import is_compiled
from hcb.jit.classes.callback import is_from_compiled_code
from hcb.jit.classes.program import Machine
from hcb.jit.classes.snapshot import Snapshot
from hcb.protocol.host import Host
from hcb.protocol.online import Guest

REPLAYED = 8  # Rounds in each replay. They start after 0, 32, 128, 512, ... rounds.
_SPACING = 4  # A smaller factor would see more, and slow short runs.
_OFTEN, _LATE = 16, 8192  # After so many runs of one class, only one run in so many has replays before _LATE.
_NUDGES = 20  # Tries to break a tie the other way. Each misses with a chance of about a half.
_CHEAP_STATE, _STATE_PER_ROUND = (
    1_000_000,
    64,
)  # Numbers that a replay may copy, at first and per round played.
_SLOW = 10_000  # Rounds that Python may play before the user is told.


class Supervisor:
    """Call it as `play`, without the `given` arguments. It may play a few rounds ahead."""

    def __init__(self, play: Callable[..., int], given: tuple[Any, ...]) -> None:
        self.play, self.given = play, given
        self.environment, self.kernel, self.stream, self.checkpoints, self.losses, self.record = given
        self.played, self.end = 0, int(self.checkpoints[-1])
        self.handovers = self.python_until = 0
        self.replays = True
        self.machine: Machine | None = None
        self._enter()

    def __call__(self, start: int, stop: int, mark: int) -> int:
        while self.played < min(stop, self.end):
            if self.played < self.python_until:
                self._play_in_python(min(stop, self.python_until))
            elif self.machine is None:
                self._enter_again()
            elif self.played == self._next_replay():
                self._replay(self.machine)
            else:
                self._play_compiled(self.machine, min(stop, self._next_replay()))
        return min(self.played, stop)

    def close(self) -> None:
        """Bring the learner and the problem up to date."""
        if self.machine:
            self.machine.leave()
        self.machine = None

    def _enter(self) -> None:
        self.host = self.kernel
        if isinstance(self.kernel, Guest):
            self.host = Host(self.kernel, len(self.record[0]) > 0, self.played)
        self.machine = Machine(self.play, (self.environment, self.host, *self.given[2:]), rest=3)
        self.reach, runs = self.machine.reach, self.machine.earlier_runs
        self.first_replay = 0 if runs < _OFTEN or runs % _OFTEN == 0 else _LATE
        self.pure, self.pure_round = self._snapshot(self.played), self.played

    def _enter_again(self) -> None:
        try:
            self._enter()
        except InputError as refusal:  # Such as an integer that has outgrown 64 bits.
            self._leave_to_python(self.end, str(refusal))

    def _play_compiled(self, machine: Machine, stop: int) -> None:
        try:
            self.played = machine.run(self.played, stop, self._mark(self.played))
            reached, reason = self.played + 1, "an invalid action"
        except Exception as error:
            if not is_from_compiled_code(error):
                raise
            machine.show()
            reached, reason = max(self.played + 1, self._round_in_hand()), str(error) or repr(error)
        if self.played < stop:
            self.handovers += 1  # Each costs as much as fifty plain rounds, so Python stays longer each time.
            self._go_back()
            self._leave_to_python(reached + 2**self.handovers, f"in round {reached:,}, it met {reason}")

    def _round_in_hand(self) -> int:
        return int(self.host.round if isinstance(self.host, Host) else self.environment.round)

    def _go_back(self) -> None:
        self.close()
        self.pure.restore()
        self.played = self.pure_round

    def _leave_to_python(self, until: int, reason: str) -> None:
        before, self.python_until = self.python_until, min(until, self.end)
        if before <= _SLOW < self.python_until:
            message = f"hcb.compiled leaves {self.python_until:,} rounds to Python, which is slow: {reason}"
            warnings.warn(message, stacklevel=1)

    def _play_in_python(self, stop: int) -> None:
        self.played = self._plainly(self.played, stop)
        if self.played < stop:  # An invalid action.
            self.end = self.played

    def _plainly(self, start: int, stop: int) -> int:
        if isinstance(self.kernel, Guest):
            self.kernel.round = start + 1
        unwarned: dict[str, Any] = {fault: "ignore" for fault, way in np.geterr().items() if way == "warn"}
        with np.errstate(**unwarned):  # Compiled code gives no warnings either.
            return self.play(*self.given, start, stop, self._mark(start))

    def _mark(self, played: int) -> int:
        return int(self.checkpoints.searchsorted(played + 1))

    def _next_replay(self) -> int:
        """The rounds played before the next replay. The end of the run, if there is none."""
        start = self.first_replay
        while start < self.played or self.pure.size > _CHEAP_STATE + _STATE_PER_ROUND * start:
            start = _SPACING * max(start, REPLAYED)
        return start if self.replays and start + REPLAYED <= self.end else self.end

    def _replay(self, machine: Machine) -> None:
        """Play the next rounds both ways, and compare the states that they leave."""
        start, stop = self.played, self.played + REPLAYED
        if start > self.pure_round:
            machine.show()
        before = self._snapshot(start) if start > self.pure_round else self.pure
        expected = self._tried(start)
        before.restore()
        self._play_compiled(machine, stop)
        if self.machine is None:
            return
        machine.show()
        found = self._snapshot(start)
        if expected and not self._difference(expected, found):
            return
        if expected and self._hangs_on_last_digits(before, expected, start):
            found.restore()
            return
        # The state that the machine showed may have misled Python, so ask again from one that Python made.
        self._go_back()
        self._play_in_python(stop)
        if expected and (path := self._difference(self._snapshot(start), found)):
            raise InputError(self._disagreement(path, stop))
        self.replays = False

    def _tried(self, start: int) -> Snapshot | None:
        """The state after Python has played a replay's rounds. None if it could not."""
        with contextlib.suppress(Exception), self._silenced():
            if self._plainly(start, start + REPLAYED) == start + REPLAYED:
                return self._snapshot(start)
        return None

    def _hangs_on_last_digits(self, before: Snapshot, expected: Snapshot, start: int) -> bool:
        """Whether Python itself plays these rounds otherwise when the last digits of the state change."""
        for seed in range(1, _NUDGES + 1):
            before.restore()
            before.nudge(seed)
            if (nudged := self._tried(start)) and self._difference(expected, nudged):
                return True
        return False

    def _snapshot(self, start: int) -> Snapshot:
        """The state, with the rows of the results that a replay from `start` writes."""
        player, mark = getattr(self.kernel, "learner", self.kernel), self._mark(start)
        results = [table[start : start + REPLAYED] for table in self.record]
        losses = self.losses[mark : mark + REPLAYED], self.losses[-1]
        roots = {"learner": player, "environment": self.environment, "stream": self.stream}
        return Snapshot(roots | {"losses": losses, "record": results}, self.reach)

    def _difference(self, expected: Snapshot, found: Snapshot) -> str | None:
        leaves_garbage = self.reach.mentions("empty", "empty_like")
        return expected.difference(found, ("losses", "stream") if leaves_garbage else ("",))

    def _silenced(self) -> contextlib.AbstractContextManager[Any]:
        prints = self.reach.mentions("print")
        return contextlib.redirect_stdout(io.StringIO()) if prints else contextlib.nullcontext()

    def _disagreement(self, path: str, rounds: int) -> str:
        sides = getattr(self.kernel, "learner", None), getattr(self.environment, "problem", None)
        ordered = sides[::-1] if path.startswith("environment") else sides
        kind: Any = next(type(side) for side in ordered if is_compiled(type(side)))
        code = inspect.unwrap(getattr(kind, "select", None) or kind.regret).__code__
        return (
            f"cannot compile {code.co_filename}, line {code.co_firstlineno}, in {kind.__name__}: after"
            f" {rounds:,} rounds, `{path}` is not what Python makes it. Play this class without hcb.compiled"
        )
