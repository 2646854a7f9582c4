"""Chooses which of a certificate's bounds go into the Lean file, and says why the others are left out."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from vcverify.audit.classes.description import describe
from vcverify.audit.classes.reasons import best_formulas, deciding_rule
from vcverify.export.lean.bounds import Family, by_evidence, by_points
from vcverify.export.lean.file import LeanBound, lean_text
from vcverify.export.shattered import NoExactValues
from vcverify.export.text import DoesNotFit, Export, Oversized, shortened
from vcverify.kernel.certificate import Certificate
from vcverify.kernel.classes.composite import Composite
from vcverify.kernel.classes.formulas import FormulaClass
from vcverify.kernel.classes.general import GeneralClass
from vcverify.kernel.classes.networks import Network
from vcverify.kernel.classes.real import RealClass
from vcverify.kernel.facts import Relation
from vcverify.kernel.reading import Json
from vcverify.kernel.theorem import Theorem
from vcverify.logic import terms
from vcverify.logic.errors import Rejected, deep_recursion
from vcverify.logic.printing import textbook_text
from vcverify.logic.terms import Term
from vcverify.report.ownership import WRITTEN_BY
from vcverify.runtime import child
from vcverify.runtime.limits import OverLimit
from vcverify.search.question import GaveUp, NotApplicable, Question
from vcverify.search.sat import deciding
from vcverify.spec.titles import instance_title

_MAX_REFUTED = 9
_NATIVE = (
    "Its LRAT proof is large, so Lean replays it by native evaluation. That trusts Lean's compiler as well, "
    "and `#print axioms` lists it."
)
_HOW_TO_READ = (
    f"{WRITTEN_BY}, for Lean 4.33 with no other package: run `lean` on this file. To believe the "
    "bounds, read the sections Definitions, The class, and The bounds, which is the last."
)
_FAILURES = DoesNotFit, NoExactValues, Oversized, Rejected


@dataclass(frozen=True)
class _Claim:
    theorem: Theorem
    is_upper: bool
    bound: Term
    is_best: bool

    @property
    def rule(self) -> str:
        return deciding_rule(self.theorem)

    def __str__(self) -> str:
        return f"vc {'<=' if self.is_upper else '>='} {textbook_text(self.bound)}"


@dataclass
class LeanExport:
    certificate: Certificate
    bounds: list[LeanBound] = field(default_factory=list)
    proved: list[str] = field(default_factory=list)  # A sentence for each.
    left_out: list[str] = field(default_factory=list)

    def text(self) -> str:
        certificate = self.certificate
        title = instance_title(certificate.name, certificate.constants)
        remarks = [
            *describe(certificate.family),
            *self.proved,
            *self.left_out,
            _HOW_TO_READ,
        ]
        heading = f"Class: {shortened(title)}"
        return "".join(Export("--", remarks, lean_text(self.bounds)).pieces(heading))


def lean_export(certificate: Certificate, seconds: float) -> LeanExport:
    """Raises `DoesNotFit` for a kind of class that has no Lean form. `seconds` is for each search."""
    family, export = certificate.family, LeanExport(certificate)
    if isinstance(family, Network | RealClass | Composite):
        raise DoesNotFit("it takes a class with `inputs` and `predict`, or a table or graph")
    with deep_recursion():
        for is_upper in (True, False):
            before = len(export.bounds)
            for claims in _claims(certificate, is_upper):
                if claims[0].is_best or len(export.bounds) == before:
                    _include(export, family, claims, seconds)
    export.bounds.reverse()
    export.proved.reverse()
    if certificate.knowledge.lower == math.inf:
        export.left_out.append("Left out: vc = inf, since the export has no Lean form of the rules for it.")
    return export


def _claims(certificate: Certificate, is_upper: bool) -> list[list[_Claim]]:
    """The best first. Those in one list are the same bound."""
    knowledge, found = certificate.knowledge, dict[Term, list[_Claim]]()
    if is_upper and not knowledge.is_defined:
        return []
    is_general = isinstance(certificate.family, GeneralClass)
    best = best_formulas(knowledge, knowledge.formulas(is_upper=is_upper))
    for theorem in certificate.theorems:
        facts = [fact for fact in theorem.facts if fact.is_upper == is_upper]
        if is_general:
            own = [fact for fact in facts if fact.formula is not None]
            bounds = [fact.formula for fact in own if fact.formula in best] or best_formulas(knowledge, own)
        else:
            relation = Relation.VC_AT_MOST if is_upper else Relation.VC_AT_LEAST
            values = sorted(int(f.value) for f in facts if f.relation is relation and f.value < math.inf)
            bounds = list(map(terms.constant, values[:1] if is_upper else values[-1:]))
        for bound in dict.fromkeys(bounds):
            if bound is not None and (is_upper or bound is not terms.ZERO):
                found.setdefault(bound, []).append(_Claim(theorem, is_upper, bound, bound in best))
    if is_general:
        return sorted(found.values(), key=lambda claims: not claims[0].is_best)
    return [found[bound] for bound in sorted(found, key=lambda bound: bound.value, reverse=not is_upper)]


def _include(export: LeanExport, family: Family, claims: Sequence[_Claim], seconds: float) -> None:
    reasons = []
    for claim in claims:
        for attempt in _attempts(export, family, claim):
            try:
                _record(export, attempt(), f"{claim}, by {claim.rule}.")
                return
            except _FAILURES as reason:
                reasons.append(f"Left out: {claim}, by {claim.rule}, since {reason}.")
    claim = claims[0]
    # Several rules often give one bound, and the certificate holds whichever was found first.
    for evidence in _other_evidence(family, claim, seconds):
        with suppress(*_FAILURES):
            bound = by_evidence(family, evidence, claim.bound, is_upper=True)
            _record(
                export, bound, f"{claim}, by {evidence['rule']} in place of the certificate's {claim.rule}."
            )
            return
    export.left_out.append(reasons[0])


def _record(export: LeanExport, bound: LeanBound, sentence: str) -> None:
    export.bounds.append(bound)
    export.proved.append(f"In the file: {sentence}" + (f" {_NATIVE}" if bound.script.is_native else ""))


def _attempts(export: LeanExport, family: Family, claim: _Claim) -> list[Callable[[], LeanBound]]:
    by_rule = partial(by_evidence, family, claim.theorem.evidence, claim.bound, is_upper=claim.is_upper)
    if claim.is_upper or isinstance(family, GeneralClass):
        return [by_rule]
    from_points = partial(by_points, family, claim.theorem, claim.bound)
    if claim.theorem.rule != "instance":
        return [from_points]
    # Where it can, the file speaks of the class in one form only.
    return [by_rule, from_points] if any(bound.values for bound in export.bounds) else [from_points, by_rule]


def _other_evidence(family: Family, claim: _Claim, seconds: float) -> Iterator[Json]:
    if not claim.is_upper:
        return
    yield from ({"rule": rule} for rule in ("span", "counting"))
    if isinstance(family, FormulaClass) and (n := int(claim.bound.value) + 1) <= _MAX_REFUTED:
        with suppress(GaveUp, NotApplicable, OverLimit, Rejected):
            yield child.call(partial(_refutation, family, n), time.monotonic() + seconds)


def _refutation(family: FormulaClass, n: int) -> Json:
    return next(iter(deciding.search(family, Question(n))))
