"""Compares the bounds for every value with those of an earlier audit, at some values of the variables."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress

from vcverify.kernel.classes.formulas import Vector
from vcverify.kernel.classes.general import GeneralClass
from vcverify.kernel.facts import Bound, Fact, Relation
from vcverify.kernel.general.unrolling import bound_at, holds_at
from vcverify.logic import terms
from vcverify.logic.errors import Rejected
from vcverify.spec.compiler import Compiler
from vcverify.spec.document import Scalar, Source
from vcverify.spec.errors import SpecError
from vcverify.spec.parser import parse
from vcverify.spec.titles import instance_text
from vcverify.spec.values import Misuse, number
from vcverify.spec.variables import samples

_FAR = 1000  # A bound that grows faster may be the better one at all small values.


def general_changes(
    family: GeneralClass, before: tuple[str, str], after: tuple[str, str]
) -> Iterator[tuple[str, bool]]:
    """Each pair is a lower and an upper bound. A change comes with whether it is a loss."""
    for side, was, now in zip(("lower", "upper"), before, after, strict=True):
        if was != now:
            values = _looser_at(family, was, now, is_upper=side == "upper")
            names = (variable.name for variable in family.variables)
            how = (
                f"got looser at {instance_text(dict(zip(names, values, strict=True)))}"
                if values
                else "changed"
            )
            yield f"the {side} bound on vc for every value {how}: from `{was}` to `{now}`", bool(values)


def _looser_at(family: GeneralClass, was: str, now: str, *, is_upper: bool) -> Vector | None:
    near = samples(family.variables, family.assume)
    for values in (*near, *(tuple(_FAR * value for value in one) for one in near)):
        # The earlier formula may have other variables, or no value here.
        with suppress(SpecError, Misuse, Rejected):
            if holds_at(family, family.assume, values):
                old, new = (_value(family, text, values, is_upper=is_upper) for text in (was, now))
                if new > old if is_upper else new < old:
                    return values
    return None


def _value(family: GeneralClass, text: str, values: Vector, *, is_upper: bool) -> Bound:
    if text == "inf":
        return math.inf
    compiler = Compiler({})
    compiler.names |= {variable.name: terms.variable(variable) for variable in family.variables}
    formula = number(compiler.value(parse(Scalar(Source("the baseline", text), 0, text)), {}))
    relation = Relation.FORMULA_AT_MOST if is_upper else Relation.FORMULA_AT_LEAST
    return bound_at(family, Fact(relation, formula=formula), values)
