"""Proves one bound in Lean, by the argument of a piece of evidence."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

from vcverify.export.lean import construction, counting, pigeonhole, refutation, sign_changes, span, witness
from vcverify.export.lean.classes import LeanClass, as_formulas
from vcverify.export.lean.facts import product_of_sizes
from vcverify.export.lean.file import LeanBound
from vcverify.export.lean.script import Proved, Script
from vcverify.export.lean.syntax import text
from vcverify.export.shattered import shattered_set
from vcverify.export.text import DoesNotFit
from vcverify.kernel.classes.formulas import FormulaClass
from vcverify.kernel.classes.general import GeneralClass
from vcverify.kernel.classes.tables import Table
from vcverify.kernel.reading import Json
from vcverify.kernel.theorem import Theorem
from vcverify.logic import terms
from vcverify.logic.terms import Term

Family = FormulaClass | GeneralClass | Table

_ARGUMENTS: dict[str, Callable[[Script, Json], Proved]] = {
    "construction": construction.prove,
    "counting": counting.prove,
    "pigeonhole": pigeonhole.prove,
    "sign changes": sign_changes.prove,
    "span": span.prove,
}


def by_evidence(family: Family, evidence: Json, bound: Term, *, is_upper: bool) -> LeanBound:
    """Raises `DoesNotFit` or `Oversized`, with the reason."""
    rule = evidence["rule"]
    if rule == "instance":
        general, values = (
            GeneralClass.from_json(evidence["general"]),
            list(map(terms.constant, evidence["values"])),
        )
        chosen = map(terms.eq, map(terms.variable, general.variables), values)
        narrowed = replace(general, assume=terms.both(general.assume, *chosen))
        return replace(by_evidence(narrowed, evidence["evidence"], bound, is_upper=is_upper), values=values)
    script = _script(family)
    if rule == "refutation" and isinstance(family, FormulaClass):
        return _weakened(script, refutation.prove(script, family, evidence), bound, is_upper)
    if rule not in _ARGUMENTS:
        raise DoesNotFit("the export has no Lean form of that rule")
    return _weakened(script, _ARGUMENTS[rule](script, evidence), bound, is_upper)


def by_points(family: FormulaClass | Table, theorem: Theorem, bound: Term) -> LeanBound:
    """A lower bound, by whichever rule, from the points that it shatters. May also raise `NoExactValues`."""
    script, shattered = _script(family), shattered_set(theorem)
    if shattered is None:
        raise DoesNotFit("it names no points")
    return _weakened(script, witness.prove(script, shattered), bound, is_upper=False)


def _script(family: Family) -> Script:
    about = LeanClass.of(as_formulas(family) if isinstance(family, Table) else family)
    list(about.definitions())  # A class that cannot be stated is the first thing to report.
    return Script(about)


def _weakened(script: Script, proved: Proved, bound: Term, is_upper: bool) -> LeanBound:
    wanted = script.about.at().whole(bound)
    if wanted is proved.bound:
        return LeanBound(is_upper, wanted, script, proved.proof)
    order = terms.le(proved.bound, wanted) if is_upper else terms.le(wanted, proved.bound)
    sizes = [script.about.at().whole(terms.variable(each)) for each in script.about.family.variables]
    hints = [product_of_sizes(*pair) for pair in combinations(sizes, 2)]
    follows = script.follows("its form of the argument gives so good a bound", order, hints=hints)
    lemma = f"HypothesisClass.{'AtMost' if is_upper else 'AtLeast'}.weaken"
    return LeanBound(
        is_upper, wanted, script, f"{lemma} (a := {text(proved.bound)}) ({proved.proof})\n    {follows}"
    )
