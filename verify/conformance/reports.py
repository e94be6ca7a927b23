"""What a check found, as plain data that can leave a worker."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from verify.claims.encoding import for_reading, untag
from verify.conformance.guard import Hang
from verify.conformance.matches import Match

# A pass must rest on this share of a claim's rounds, or on this many. Less would be a glimpse of the learner.
LEAST_SHARE, LEAST_ROUNDS = 0.1, 200


@dataclass
class Report:
    """One call's findings. With a fault, `rounds` is the length of the history that shows it."""

    runs: int = 0
    rounds: int = 0
    scored: int = 0  # Rounds in which the learner showed its scores, probabilities or Q.
    unjudged: int = 0  # Rounds in which the reference could not tell right from wrong.
    forgone: int = 0  # Rounds left unplayed, since the reference could no longer follow.
    branches: Counter[str] = field(default_factory=Counter)
    conventions: list[str] = field(default_factory=list)
    fault: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    final: bool = False  # Whether to leave the fault as it is, and not look for a simpler case.
    needs_cause: bool = False
    doubt: str = ""  # Why the lack of a fault shows too little.
    note: str = ""  # What a pass covers.
    randomised: dict[str, Any] = field(default_factory=dict)

    def add(self, other: "Report") -> None:
        self.runs, self.rounds = self.runs + other.runs, self.rounds + other.rounds
        self.scored, self.conventions = self.scored + other.scored, other.conventions
        self.unjudged, self.forgone = self.unjudged + other.unjudged, self.forgone + other.forgone
        self.branches.update(other.branches)
        self.doubt, self.note, self.randomised = other.doubt, other.note, other.randomised

    def evidence(self) -> dict[str, Any]:
        counts = {"runs": self.runs, "rounds": self.rounds, "rounds_with_scores": self.scored, "ranges": {}}
        named = {"convention": " or ".join(self.conventions)} if any(self.conventions) else {}
        return (
            counts
            | {"branches": dict(self.branches)}
            | named
            | ({"randomised": self.randomised} if self.randomised else {})
        )

    def summary(self) -> str:
        saw = f"scores in {self.scored:,} of them" if self.scored else "actions only"
        named = f" The convention is {' or '.join(self.conventions)}." * any(self.conventions)
        runs = f"{self.runs:,} run{'s' * (self.runs != 1)}"
        found = f"No fault in {runs}, {self.rounds:,} rounds in all ({saw}).{named}"
        unjudged = f" The reference could not judge {self.unjudged:,} of them." * bool(self.unjudged)
        forgone = (
            f" {self.forgone:,} more were not played: the reference keeps its choices in select, so a run "
            "ends where the learner breaks a tie otherwise."
        ) * bool(self.forgone)
        return f"{found}{unjudged}{forgone} {self.note}{self.doubt}".strip()

    @property
    def convincing(self) -> bool:
        """Whether the lack of a fault says something about the learner."""
        enough = min(LEAST_SHARE * (self.rounds + self.forgone), LEAST_ROUNDS)
        return not self.doubt and self.rounds - self.unjudged >= enough


def total(runs: list[Match]) -> Report:
    rounds = [round for run in runs for round in run.decided]
    scored = sum(any(shown is not None for shown in (one.scores, one.stated, one.values)) for one in rounds)
    unjudged, forgone = sum(run.unjudged for run in runs), sum(run.forgone for run in runs)
    branches = sum((run.branches for run in runs), Counter[str]())
    return Report(len(runs), len(rounds), scored, unjudged, forgone, branches)


def report_of(run: Match, when: str = "", cause: str = "", final: bool = False) -> Report:
    report = total([run])
    report.conventions = run.conventions
    if run.failure is None:
        return report
    place = f"In round {len(run.history)}" if run.history else "Before the first round"
    report.fault = f"{place}{when}, {run.failure.fault}."
    report.final = final or isinstance(run.broken, Hang)
    report.needs_cause = not (cause or isinstance(run.broken, Hang))
    rows = [run.game.row(round) for round in run.history[:-1]]
    history = {name: [row[name] for row in rows] for name in rows[0]} if rows else {}
    if history and run.game.case["delay"]:
        history["updates after it"] = [len(round.arrivals) for round in run.history[:-1]]
    restores = [t for t, round in enumerate(run.history, start=1) if round.restored]
    details = {
        "fault": report.fault,
        "likely cause": cause,
        "convention": " or ".join(run.conventions) if run.failure.table else "",
        "spec": ", ".join(f"{key} = {value}" for key, value in bare(vars(run.game.spec)).items()),
        "restored before rounds": restores,
        "history": history and {"round": [*range(1, len(rows) + 1)], **history},
        "this round": run.failure.table,
    }
    report.details = bare({key: value for key, value in details.items() if value})
    return report


def bare(details: dict[str, Any]) -> Any:
    """Lists, numbers and text. The witness adds the tags."""
    return untag(for_reading(details))
