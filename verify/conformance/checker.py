"""Everything in a check that touches a user's code. What it returns is plain data."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any, cast

import hcb
from hcb.protocol.spec import parameters_of
from verify.conformance.adoption import adopt, require_fair
from verify.conformance.algorithm import Algorithm, Stage, complete, find, sample
from verify.conformance.causes import exact, findings, likely
from verify.conformance.decisions import Case
from verify.conformance.distribution import ignores_rng, run_lone_tests, run_test
from verify.conformance.guard import bind
from verify.conformance.matches import Match, play, repeat
from verify.conformance.reports import Report, bare, report_of, total
from verify.conformance.settings import with_settings
from verify.conformance.variants import Biased, Forgetful
from verify.errors import UsageError
from verify.execution.loading import Named, load_learner

OPENING_RUNS = 12
SHORTER_RUNS = 30
IGNORES_RNG = "It plays the same from every rng, as it would with a fixed seed of its own."


@dataclass(frozen=True)
class Outline:
    """What the claims need to know of the algorithm."""

    name: str
    stages: dict[str, Stage | None]  # By claim.
    branches: tuple[str, ...]
    control: str  # What the false twin of the reference does, if there can be one.


class Checker:
    def __init__(self, learner: Any, reference: Any, settings: Mapping[str, Any]) -> None:
        learner, self.settings = load_learner(learner) if isinstance(learner, str) else learner, settings
        if isinstance(reference, str) and ":" not in reference:
            self.name, self.base = reference, find(reference)
        else:
            self.reference = _factory(load_learner(reference) if isinstance(reference, str) else reference)
            extra = parameters_of(learner) if callable(learner) else ()
            self.name, self.base = "own", adopt(self.reference, settings, extra)
        self.learner = _factory(learner, self.base.game.family.name)
        self.make, self.algorithm = self._under({})
        usual = ("misses every second update", Forgetful), ("plays action 0 in a fifth of all rounds", Biased)
        self.control = self.base.control or usual[self.base.randomised]

    def outline(self) -> Outline:
        algorithm, stages = self.algorithm, dict[str, Stage | None](protocol=self.algorithm.protocol)
        if algorithm.randomised:
            stages["distribution"] = None
        else:
            stages["decisions"] = algorithm.stages["decisions"]
            stages |= {"convention": None} if len(algorithm.conventions) > 1 else {}
            stages |= algorithm.stages
        menus = algorithm.stages["long-runs"].menus
        # With one step or one state a planner has nothing to learn, so no control could fail.
        most = {size: max(menus.get(size, [2])) for size in ("steps", "states", "actions")}
        learns = self.base.control or algorithm.randomised or min(most["steps"], most["states"]) > 1
        learns = learns or most["actions"] == 1
        return Outline(self.name, stages, algorithm.game.branches, self.control[0] if learns else "")

    def examine(
        self, claim: str, longest: int = 10**9, wrong_reference: bool = False, **picks: Any
    ) -> Report:
        if claim == "protocol":
            return self._protocol(complete(picks, self.algorithm.protocol.menus))
        if claim == "convention":
            return self._opening[0]
        if claim == "distribution":
            return self._distribution(wrong_reference, **picks)
        report = report_of(self._run(claim, picks, longest, wrong_reference))
        return replace(report, conventions=[], note=self.algorithm.stages[claim].note)

    def cause(self, claim: str, **picks: Any) -> str:
        """Why this case fails."""
        stage = self.algorithm.stages.get(claim, self.algorithm.protocol)
        if claim in ("protocol", "distribution"):  # It breaks the protocol, so only a setting can explain it.
            found = findings.sentence(self.algorithm, self.settings, None, [], self._passes(stage, picks, 0))
            return "" if found == findings.NO_CAUSE else found
        failed = self._opening[1] if claim == "convention" else self._run(claim, picks)
        return self._cause_of(failed, stage) if failed.failure else ""  # It may not repeat.

    def _cause_of(self, failed: Match, stage: Stage) -> str:
        factor, variants = (None, []) if failed.broken else exact.explain(self.make, self.algorithm, failed)
        passes = self._passes(stage, failed.game.case, len(failed.history))
        found = findings.sentence(self.algorithm, self.settings, factor, variants, passes)
        return "" if failed.broken and found == findings.NO_CAUSE else found

    def _under(self, more: Mapping[str, Any]) -> tuple[Callable[..., Any], Algorithm]:
        """The learner, given its parameters but for those that a `partial` fixes, and the algorithm."""
        settings = {**self.settings, **more}
        algorithm = with_settings(self.base, settings, parameters_of(self.learner))
        factory = self.learner.__wrapped__ if isinstance(self.learner, Named) else self.learner
        chosen = factory.keywords.keys() - settings if isinstance(factory, partial) else set()
        return bind(self.learner, set(algorithm.passed) - chosen), algorithm

    def _protocol(self, case: Case) -> Report:
        """Three runs, each alone: the case, one of its sizes, and one of others. Then the same again."""
        runs, seed, stage = [], case["seed"], self.algorithm.protocol
        steering = {} if self.algorithm.randomised else self.algorithm.conventions
        for one in (case, {**case, "seed": seed + 1}, sample(stage.menus, seed + 2)):
            game = self.algorithm.setup(one)
            runs.append(run := play(self.make, game, steering, stage.rounds, judged=False))
            if run.failure:
                return report_of(run, final=True)
        repeats = [
            (runs[:1], "with the same seed again", "randomness that is not from rng, or shared state"),
            (runs, "beside other live learners", "state is shared between learners"),
        ]
        for chosen, when, cause in repeats:
            if changed := repeat(self.make, chosen):
                return report_of(changed, f" {when}", "" if changed.broken else cause, final=True)
        report = total([*runs, runs[0], *runs])
        report.branches.update(["the same seed twice", "live learners at once"])
        return report

    def _distribution(self, control: bool, seed: int, alpha: float, depth: int) -> Report:
        algorithm = self.algorithm
        if control:
            first = next(iter(algorithm.conventions.values()))
            algorithm = replace(algorithm, conventions={"": partial(self.control[1], first)})
        alone = ignores_rng(self.make, algorithm, seed)
        run = run_lone_tests if alone else partial(run_test, depth=depth)
        test = run(self.make, algorithm, seed, alpha)
        if test.failed and (control or test.failed.broken):
            return report_of(test.failed, final=True)
        if test.failed:
            failed = self._shortest(test.failed)
            return report_of(failed, cause=self._cause_of(failed, algorithm.protocol), final=True)
        report = test.report()
        if test.misstated:
            cause = "select does not draw from what probabilities gives"
            report.details = {**report.details, "likely cause": cause}
        elif test.refuted and not control:
            if self.name == "own":
                depth_needed = min(2 * test.rounds / algorithm.rounds, 1)
                require_fair(bind(self.reference, algorithm.passed), algorithm, seed, depth_needed)
            rounds = math.inf if alone else test.rounds
            passes = partial(self._passes_at_random, rounds)
            cause = findings.sentence(algorithm, self.settings, *likely.explain(test), passes)
            report.fault += f" {IGNORES_RNG}" * alone
            report.details = {**report.details, "fault": report.fault, "likely cause": cause}
        elif alone:
            report.note, report.randomised["detectable"] = "", None
            report.doubt = (
                f"But its runs are not independent, so each was tested alone. {IGNORES_RNG} Seed it from rng."
            )
        return report

    def _shortest(self, failed: Match) -> Match:
        """Of this run and some short ones, that in which the numbers shown are wrong soonest."""
        algorithm = self.algorithm
        for seed in range(SHORTER_RUNS):
            game = algorithm.setup(sample(algorithm.protocol.menus, seed))
            limit = min(len(failed.decided) - 1, algorithm.protocol.rounds)
            run = play(self.make, game, algorithm.conventions, limit)
            failed = run if run.failure and not run.broken else failed
        return failed

    def _passes(self, stage: Stage, case: Case, rounds: int) -> findings.Passes:
        """Further runs are this case on other seeds and, if it fails early, other short ones."""
        if self.algorithm.randomised:
            return partial(self._passes_at_random, 0)
        name = next((name for name, one in self.algorithm.stages.items() if one is stage), "decisions")
        long = rounds > 150

        def failures(more: Mapping[str, Any], enough: int) -> bool:
            make, algorithm = self._under(more)
            own, short = algorithm.stages.get(name, stage), algorithm.stages["decisions"]
            picks = {key: case[key] if case.get(key) in menu else menu[0] for key, menu in own.menus.items()}
            cases = [(complete({**picks, "seed": seed}, own.menus), own) for seed in range(3 if long else 12)]
            cases += [(sample(short.menus, seed), short) for seed in range(24)]
            for one, its in cases:
                limit = min(its.rounds, max(2 * rounds, short.rounds))
                enough -= bool(play(make, algorithm.setup(one), algorithm.conventions, limit).failure)
                if not enough:
                    return True
            return False

        # A fault that is rare would seem to go with any setting.
        common = cache(lambda: failures({}, 3 if long else 5))
        # A fault that takes long to show is no convention, though a setting may put it off or blur it.
        return _unless_refused(
            lambda more: (
                not (long and more.keys() - {"restore", "delay"}) and not failures(more, 1) and common()
            )
        )

    def _passes_at_random(self, rounds: float, more: Mapping[str, Any]) -> bool:
        """Whether a test thrice as long as the one that refuted it finds a fault only without `more`."""

        def passes(more: Mapping[str, Any]) -> bool:
            test = run_test(*self._under(more), 1, 0.01, max(3 * rounds / self.algorithm.rounds, 0.1))
            return not (test.refuted or test.failed)

        return rounds < self.algorithm.rounds / 6 and _unless_refused(passes)(more) and not passes({})

    def _run(self, claim: str, picks: Case, limit: int = 10**9, control: bool = False) -> Match:
        """One run, under the conventions that the opening runs left."""
        stage, conventions = self.algorithm.stages[claim], dict(self.algorithm.conventions)
        if len(conventions) > 1 and not self._opening[0].fault:
            conventions = {name: conventions[name] for name in self._opening[0].conventions}
        if control:
            conventions = {name: partial(self.control[1], maker) for name, maker in conventions.items()}
        game = self.algorithm.setup(complete(picks, stage.menus))
        return play(self.make, game, conventions, min(stage.rounds, limit))

    @cached_property
    def _opening(self) -> tuple[Report, Match]:
        """Fixed runs, in which near-ties part the conventions."""
        stage, conventions, runs = (
            self.algorithm.stages["decisions"],
            self.algorithm.conventions,
            list[Match](),
        )
        menus = {**stage.menus, **({"payouts": ("close",)} if "close" in stage.menus["payouts"] else {})}
        for seed in range(OPENING_RUNS):
            runs.append(
                run := play(self.make, self.algorithm.setup(sample(menus, seed)), conventions, stage.rounds)
            )
            if run.failure:
                return report_of(run, final=True), run
            if not (left := [name for name in conventions if all(name in run.conventions for run in runs)]):
                other = next(one for one in runs if run.conventions[0] not in one.conventions)
                fault = f"One run fits only {other.conventions[0]}; another only {run.conventions[0]}."
                details = {
                    "fault": fault,
                    "one spec": vars(other.game.spec),
                    "the other": vars(run.game.spec),
                }
                return Report(fault=fault, details=bare(details), final=True), run
        return replace(total(runs), conventions=left), run


def _unless_refused(passes: findings.Passes) -> findings.Passes:
    def attempt(more: Mapping[str, Any]) -> bool:
        try:
            return passes(more)
        except UsageError:  # They clash with the user's settings, or the user's reference cannot take them.
            return False

    return attempt


def _factory(found: Any, kind: str | None = None) -> Callable[..., Any]:
    if isinstance(found, str):
        try:
            return hcb.algorithm(found, kind)
        except hcb.InputError as error:
            raise UsageError(str(error)) from None
    if not callable(found):
        raise UsageError(f"a {type(found).__name__} is not a factory: give make(spec, rng), not a learner")
    return cast(Callable[..., Any], found)
