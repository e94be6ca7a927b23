"""The verdict on a `symbolic` claim."""

import contextlib
import itertools
import traceback
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import Unpack

from verify.claims import chains, encoding
from verify.claims.assumptions import Discard, Undecided
from verify.claims.chains import links_in
from verify.claims.claim import Decorator, Kind, Options, declare, takes_options
from verify.claims.comparison import Comparison, Numeric, Symbolic
from verify.claims.links import Link, about_ends, naming, weakest
from verify.claims.places import is_theirs
from verify.claims.results import Outcome, Witness
from verify.execution.watchdog import within
from verify.proofs import deciding, prover, typesetting, verdicts
from verify.proofs.deciding import Decision, Open, Proof, Refutation, Values
from verify.proofs.deriving.multiples import serving_constant
from verify.proofs.orders import big_o, premise
from verify.proofs.reading.written import Stated, stated
from verify.proofs.refuting.search import Search
from verify.proofs.refuting.witnesses import SCALE, Boundary
from verify.search.instances.drawing import Instance
from verify.search.trial import PATIENCE, Trial, comparisons_in

Evidence = dict[str, object]

_LONGEST_POINT = 200  # In letters. A reason leaves a longer one to the witness.
_CHECKERS = {"kernel": "The kernel checked it.", "kernel and z3": "The kernel and z3 checked it."}


@takes_options
def symbolic(id: str, **options: Unpack[Options]) -> Decorator:
    """Declare that a comparison of sympy expressions holds for all values of their symbols.

    The function takes no arguments, and returns a comparison such as `at_most` or `big_o`, a `chain`, or a
    list of them. The claim covers the points that meet the symbols' assumptions and each `verify.assume`, and
    at which both sides are defined and real. It ends as proved, refuted, supported or inconclusive. `id`
    names the claim.

    >>> import sympy as sp, verify
    >>> @verify.symbolic("mine.square")
    ... def square():
    ...     x = sp.Symbol("x", real=True)
    ...     verify.assume(x >= 1)
    ...     return verify.at_most(x, x**2)
    >>> verify.audit(square)[0].verdict
    'proved'
    """
    return declare(id, Kind("symbolic", search, replay), None, {}, options)


def search(trial: Trial, stored: Witness | None) -> Outcome:
    statement = _stated(trial)
    links, judge = links_in(statement.comparisons), cache(partial(_decision, trial, statement))
    if trial.is_control and (first := _first_refutation(trial, links, judge)):
        return Outcome("refuted", _why_it_fails(first.failure), witness=_witness(trial, first))
    decisions = [judge(link) for link in links]
    records = [_record(link, found) for link, found in zip(links, decisions, strict=True)]
    evidence: Evidence = {"decided": typesetting.decided(links, statement.hypotheses), "links": records}
    if statement.hypotheses:
        evidence["hypotheses"] = list(map(str, statement.hypotheses))
    proofs = [found for found in decisions if isinstance(found, Proof)]
    if proofs:
        evidence["outline"] = [list(found.outline) if isinstance(found, Proof) else [] for found in decisions]
    if len(proofs) == len(decisions):
        return _proved(proofs, bool(statement.hypotheses), evidence)

    place = weakest(records)
    found, chain = decisions[place], chains.chain_of(place, statement.comparisons)
    assert not isinstance(found, Proof)
    sentences = [naming(place, records, chain is not None)] if len(links) > 1 else []
    if not sentences and "written" in records[place] and not isinstance(found, Open):
        sentences.append(f"It is false, at {records[place]['place']}.")
    sentences.append(records[place]["reason"])
    if isinstance(found, Open):
        return _open(" ".join(sentences), found, decisions, evidence)
    if constant := _serving_constant(trial, links[place]):
        evidence["serving_constant"] = constant
        sentences.append(f"It is proved with `{constant}` times the right side.")
    if chain is not None:
        evidence["ends"] = ends = _record(chain.ends, judge(chain.ends))
        sentences.append(about_ends(ends))
    witness = _witness(trial, found)
    if regime := found.failure.relation == "O" and witness.details.get(big_o.REGIME):
        evidence["regime"] = regime
    if found.point:
        evidence["boundaries"] = _boundaries(trial, found)
    return Outcome("refuted", " ".join(sentences), evidence=evidence, witness=witness)


def _first_refutation(
    trial: Trial, links: Sequence[Comparison], judge: Callable[[Comparison], Decision]
) -> Refutation | None:
    """Of a control nothing more is asked, so its true links need no proof."""
    looks = itertools.product((Search.first_look, Search.quick), links)
    glances = (_in_time(trial, partial(verdicts.glance, link, look)) for look, link in looks)
    attempts = itertools.chain(glances, map(judge, links))
    return next((found for found in attempts if isinstance(found, Refutation)), None)


def replay(trial: Trial, witness: Witness) -> Witness | str:
    """At the stored point first, and then afresh."""
    statement = _stated(trial)
    links, values, is_examined = links_in(statement.comparisons), _values(witness), True
    for link in links:
        found = bool(values) and _in_time(trial, partial(verdicts.at_point, link, values))
        if isinstance(found, Refutation):
            return _witness(trial, found)
        is_examined &= found is True
    if witness.instance and is_examined:
        return "the claim does not fail on its instance"
    doubts = []
    for link in links:
        if isinstance(afresh := _decision(trial, statement, link), Refutation):
            return _witness(trial, afresh)
        doubts += [afresh] if isinstance(afresh, Open) else []
    for doubt in doubts:
        if doubt.support is None:
            raise Undecided(doubt.reason)
    return f"the claim is now {'supported' if doubts else 'proved'}"


def _stated(trial: Trial) -> Stated:
    def call() -> list[Comparison]:
        return comparisons_in(trial.call(Instance({}, {})))

    try:
        statement = within(_patience(trial), lambda: stated(call, trial.claim.function, prover.follows))
    except TimeoutError:
        raise Undecided(
            f"A clock ended the reading of the claim, after {_patience(trial)} seconds."
        ) from None
    except Discard as discard:
        frames = [frame for frame in traceback.extract_tb(discard.__traceback__) if is_theirs(frame.filename)]
        place = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}: " if frames else ""
        raise Undecided(
            f"{place}This hypothesis is always false, given the symbols' assumptions. Mend or drop it."
        ) from None
    if not (links := links_in(statement.comparisons)):
        raise Undecided("The claim compares nothing.")
    has_only_numbers = not any(isinstance(link, Symbolic) for link in links)
    if has_only_numbers and statement.hypotheses and deciding.example(statement.hypotheses) is None:
        raise Undecided(_placed(deciding.unmet(statement.hypotheses), statement, "").reason)
    return statement


def _patience(trial: Trial) -> int:
    return PATIENCE[trial.conditions.profile]


def _in_time(trial: Trial, work: Callable[[], Decision | bool]) -> Decision | bool:
    try:
        return within(_patience(trial), work)
    except TimeoutError:
        return Open(f"A clock ended the search, after {_patience(trial)} seconds.")


def _decision(trial: Trial, statement: Stated, link: Comparison) -> Decision:
    found = _in_time(trial, partial(verdicts.decision, link))
    assert not isinstance(found, bool)
    return _placed(found, statement, getattr(link, "place", "")) if isinstance(found, Open) else found


def _serving_constant(trial: Trial, link: Comparison) -> str:
    with contextlib.suppress(TimeoutError):
        if isinstance(link, Symbolic):
            return str(within(_patience(trial), partial(serving_constant, link)) or "")
    return ""


def _boundaries(trial: Trial, found: Refutation) -> Sequence[Boundary]:
    with contextlib.suppress(TimeoutError):
        return within(_patience(trial), found.boundaries)
    return []


def _placed(found: Open, statement: Stated, own_place: str) -> Open:
    """A claim about no point names the line to mend."""
    place = statement.places.get(found.unmet, own_place) if found.unmet is not None else ""
    return replace(found, reason=f"{place}: {found.reason}") if place else found


def _record(link: Comparison, found: Decision) -> Link:
    assert isinstance(link, Symbolic | Numeric)
    left, right = typesetting.sides(link)
    record = Link(verdict="proved", relation=link.relation, left=left["text"], right=right["text"])
    record["latex"] = typesetting.comparison(link)["latex"]
    if isinstance(link, Symbolic) and link.place:
        record["place"] = link.place
    if isinstance(link, Symbolic) and link.written:
        record["written"] = link.written
    if isinstance(found, Proof):
        record["checked_by"] = found.checked_by
        record["reason"] = _why_it_holds(found, bool(getattr(link, "hypotheses", ())))
    elif isinstance(found, Refutation):
        record["verdict"], record["reason"] = "refuted", _why_it_fails(found.failure)
    else:
        record["verdict"], record["reason"] = "supported" if found.support else "inconclusive", found.reason
        record["stuck_on"] = found.stuck_on or f"`{typesetting.comparison(link)['text']}`"
    return record


def _proved(proofs: Sequence[Proof], has_hypotheses: bool, evidence: Evidence) -> Outcome:
    whole, steps = deciding.joined(proofs), []
    for number, proof in enumerate(proofs, 1):
        steps += [f"Take comparison {number} of {len(proofs)}."] * (len(proofs) > 1) + list(proof.steps)
    evidence |= {"prover": whole.prover, "steps": steps, "checked_by": whole.checked_by}
    evidence["conditions"] = list(whole.conditions)
    if whole.constant_depends_on is not None:
        evidence["constant_depends_on"] = list(whole.constant_depends_on)
    certificate = prover.certificate(whole.certified) if whole.certified else None
    return Outcome("proved", _why_it_holds(whole, has_hypotheses), evidence=evidence, certificate=certificate)


def _open(reason: str, first: Open, decisions: Sequence[Decision], evidence: Evidence) -> Outcome:
    records = evidence["links"]
    assert isinstance(records, list)
    evidence["stuck_on"] = records[weakest(records)]["stuck_on"]
    if first.support is None:
        return Outcome("inconclusive", reason, evidence=evidence)
    supports = [found.support for found in decisions if isinstance(found, Open) and found.support]
    evidence["covered"] = {key: value for key, value in asdict(first.support).items() if key != "tightness"}
    tightness = max((each.tightness for each in supports if each.tightness is not None), default=None)
    return Outcome("supported", reason, tightness, evidence)


def _witness(trial: Trial, found: Refutation) -> Witness:
    rows = [[name, *map(str, indices), str(value)] for (name, indices), value in (found.point or {}).items()]
    return trial.witness(Instance({}, {}), found.failure).model_copy(update={"point": rows})


def _values(witness: Witness) -> Values:
    """One from an `always` claim holds them by the names of its arguments."""
    values = {
        (name, tuple(map(Fraction, indices))): Fraction(value) for name, *indices, value in witness.point
    }
    for name, data in witness.instance.items():
        try:
            values[name, ()] = Fraction(str(encoding.untag(data)))
        except (ValueError, ZeroDivisionError):
            continue
    return values


def _why_it_holds(proof: Proof, has_hypotheses: bool) -> str:
    scope = f"It holds for all values{' that meet the hypotheses' * has_hypotheses}."
    if proof.constant_depends_on is not None:
        listed = ", ".join(f"`{name}`" for name in proof.constant_depends_on)
        scope = f"It holds for all large values{' in the regime' * has_hypotheses}. "
        scope += f"Its constant may depend on {listed}." if listed else "Its constant is absolute."
    if proof.conditions:
        needed = ", ".join(f"`{condition}`" for condition in proof.conditions)
        scope += f" That assumes {needed}, without which a side is undefined."
    return f"{scope} The proof rests on {proof.prover}. {_CHECKERS.get(proof.checked_by, '')}".rstrip()


def _why_it_fails(failure: Numeric) -> str:
    details = dict(premise.details_of(failure))
    return _outgrows(details) if failure.relation == "O" else _differs(failure, details)


def _outgrows(details: Evidence) -> str:
    path = str(details["Path"]).replace("`", "")
    symbol, _, way = path.partition(" = ")
    growth = f"`{symbol}` grows" if way == "t" else f"`t` grows, with `{path}`"
    family = "On a family of instances that runs confirm, the" if premise.RUNS in details else "The"
    regime = f" It would hold where `{details[big_o.REGIME]}`." if details.get(big_o.REGIME) else ""
    return f"{family} left side outgrows the right, as {growth}.{regime}"


def _differs(failure: Numeric, details: Evidence) -> str:
    point, scale = str(details.get("At", "")), details.get(SCALE)
    where = f" at `{point}`" if point else ""
    if len(point) > _LONGEST_POINT:
        where = f" at `{point.partition(', ')[0]}`, with the values that the witness lists"
    left, right = (
        f"{side:.10g}{f' times `{scale}`' if scale else ''}" for side in (failure.left, failure.right)
    )
    if left == right and failure.difference:
        way = "above" if failure.difference > 0 else "below"
        return f"The left side is {abs(failure.difference):.3g} {way} the right, which is {right}{where}."
    return f"The left side is {left} and the right {right}{where}."
