"""Tries a claim for every value at particular ones. That can refute it, and can never prove it."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from vcverify.audit.classes import judge
from vcverify.audit.classes.reasons import label, range_text
from vcverify.audit.classes.result import Certification, Check
from vcverify.kernel.classes.formulas import Vector
from vcverify.kernel.facts import VC, Consequences
from vcverify.kernel.general.unrolling import at_values, bound_at
from vcverify.logic.errors import Rejected
from vcverify.logic.evaluate import evaluate
from vcverify.logic.numerals import number_text
from vcverify.logic.terms import TRUE
from vcverify.logic.verdicts import Verdict
from vcverify.report.blocks import Finding
from vcverify.spec.claims import FINITE, Between, Claim, Formula
from vcverify.spec.classes import GeneralForm, Instance
from vcverify.spec.errors import SpecError
from vcverify.spec.titles import instance_text

_FIRST_SECONDS = 4.0  # For each value, before those that stay open share what is left.
_MAX_OPEN, _MAX_HOLDING = 3, 12
_SHRINKING_SECONDS = 8.0  # For all the values below one that refutes.

# With its seconds, and whether to aim at refuting.
Certify = Callable[[Instance, float, bool], Certification]


def with_particular_values(
    instance: Instance, record: Certification, certify: Certify, deadline: float
) -> Certification:
    form = instance.general
    if form is None or record.verified is None:
        return record
    knowledge = record.verified.knowledge
    holding: list[Vector] = []
    left_open: list[Vector] = []
    samples = sorted(form.samples, key=lambda values: not _is_doomed(instance, form, knowledge, values))
    rounds = [(values, False) for values in samples]
    while rounds and (seconds := deadline - time.monotonic()) > 0:
        values, is_second = rounds.pop(0)
        try:
            particular = form.at(values)
        except SpecError as error:
            if holding or left_open:  # The first instance compiled, so this one is probably too large.
                continue
            raise _at(form, values, error) from None
        try:
            result = certify(
                particular,
                seconds / (len(rounds) + 1) if is_second else min(seconds, _FIRST_SECONDS),
                is_second,
            )
        except SpecError as error:
            raise _at(form, values, error) from None
        if result.verdict is Verdict.REFUTED:
            smaller = form.samples[: form.samples.index(values)]
            untried = [each for each in smaller if each not in (*holding, *left_open)]
            found = refuted(record, particular, result, form.named(values))
            return _shrunk(found, record, form, untried, certify, deadline)
        if result.interrupted:
            record = replace(record, interrupted=True)
            break
        (holding if result.verdict is Verdict.PROVED else left_open).append(values)
        if not is_second and (not rounds or len(left_open) == _MAX_OPEN or len(holding) == _MAX_HOLDING):
            rounds = [(values, True) for values in left_open]
    return replace(record, holds_at=tuple(map(form.named, holding)))


def _shrunk(
    found: Certification,
    general: Certification,
    form: GeneralForm,
    smaller: list[Vector],
    certify: Certify,
    deadline: float,
) -> Certification:
    """The general bounds may point to large values, and the claim still fail at a small one."""
    deadline = min(deadline, time.monotonic() + _SHRINKING_SECONDS)
    for values in smaller:
        if (seconds := deadline - time.monotonic()) <= 0:
            break
        with suppress(SpecError):
            particular = form.at(values)
            result = certify(particular, min(seconds, _FIRST_SECONDS), False)
            if result.interrupted:
                return replace(found, interrupted=True)
            if result.verdict is Verdict.REFUTED:
                return refuted(general, particular, result, form.named(values))
    return found


def require_a_point(instance: Instance, record: Certification, certify: Certify) -> None:
    """An upper bound would hold for nothing if `domain` were empty. The first instance would show that."""
    form = instance.general
    if form is None or record.lower > 0 or form.family.domain is TRUE:
        return
    # Only checking the class is needed to decide this claim.
    trivial = Claim("vc >= 0", instance.place, Between(VC, 0, math.inf))
    try:
        certify(replace(form.at(form.samples[0]), claims=(trivial,)), _FIRST_SECONDS, False)
    except SpecError as error:
        raise _at(form, form.samples[0], error) from None


def _is_doomed(instance: Instance, form: GeneralForm, knowledge: Consequences, values: Vector) -> bool:
    """Whether the general bounds contradict a claimed one there. This only decides what is tried first."""
    with suppress(Rejected):
        lower, upper = (
            [bound_at(form.family, fact, values) for fact in knowledge.formulas(is_upper=side)]
            for side in (False, True)
        )
        for leaf in judge.claimed_leaves(instance.claims):
            if isinstance(leaf, Formula):
                claimed = evaluate(at_values(form.family, leaf.bound, values))
                if any(b > claimed for b in lower) if leaf.is_upper else any(b < claimed for b in upper):
                    return True
    return False


def _at(form: GeneralForm, values: Vector, error: SpecError) -> SpecError:
    message = f"at {instance_text(form.named(values))}, {error.message}"
    return SpecError(error.place, message, f"rule that out under `assume`, or: {error.hint}")


def claims_at(
    general: tuple[Finding, ...],
    instance: Instance,
    particular: Certification | Check,
    values: dict[str, int],
) -> tuple[Finding, ...]:
    """A claim that is false at the values is refuted. Any other keeps its verdict for all values."""
    return tuple(
        replace(there, detail=f"at {instance_text(values)}, {there.detail}{_against(stated)}")
        if there.verdict is Verdict.REFUTED
        else claim
        for claim, there, stated in zip(general, particular.claims, instance.claims, strict=True)
    )


def _against(claim: Claim) -> str:
    """The claim's own side, as a number."""
    if (
        not isinstance(stated := claim.statement, Between)
        or stated.low > stated.high
        or stated.high == FINITE
    ):
        return ""
    name = label(stated.measure)
    is_ceiling = stated.low == 0 < stated.high
    says = (
        f"{name} <= {number_text(stated.high)}" if is_ceiling else range_text(name, stated.low, stated.high)
    )
    return f", where the claim says {says}"


def refuted(
    record: Certification, instance: Instance, particular: Certification, values: dict[str, Any]
) -> Certification:
    prefix = f"at {instance_text(values)}, "
    return replace(
        record,
        verdict=Verdict.REFUTED,
        claims=claims_at(record.claims, instance, particular, values),
        counterexample=values,
        certificate=particular.certificate,
        reasons=(
            *record.reasons,
            *(replace(r, explanation=prefix + r.explanation) for r in particular.reasons),
        ),
        tried=(),
        advice=(),
    )
