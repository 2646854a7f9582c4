"""The search finds some bad input, such as a division by zero that can happen. This gives it its place."""

from __future__ import annotations

from typing import Any

from flint import ctx

from vcverify.kernel.classes.formulas import FormulaClass
from vcverify.kernel.classes.real import RealClass
from vcverify.logic import terms
from vcverify.logic.errors import Rejected, Undefined, deep_recursion
from vcverify.logic.evaluate import Evaluation
from vcverify.logic.numerals import number_text
from vcverify.search.question import BadClass
from vcverify.spec.classes import Instance
from vcverify.spec.errors import SpecError
from vcverify.spec.titles import instance_text

_SHOWN = 8


class _Traced(Evaluation):
    failed: terms.Term | None = None

    def compute(self, term: terms.Term) -> Any:
        try:
            return super().compute(term)
        except Undefined:
            self.failed = self.failed or term
            raise


def spec_error(instance: Instance, bad: BadClass) -> SpecError:
    family, key = instance.family, bad.key
    if isinstance(family, RealClass):
        family, key = family.thresholded(), key.replace("predict", "output")
    place = instance.places.get(key, instance.place)
    when = f" (with {instance_text(instance.constants)})" if instance.constants else ""
    if bad.key != "predict" or not isinstance(family, FormulaClass):
        what = (
            "point meets `domain`" if bad.key == "domain" else "parameters meet `where`: the class is empty"
        )
        return SpecError(
            place, f"no {what}{when}", "look for conditions that contradict each other or the types"
        )
    traced, cause = _Traced(bad.point, bad.hypothesis), "an undefined value"
    try:
        with deep_recursion(), ctx.workprec(2048):
            traced.value(family.predict)
    except Rejected as error:
        cause = str(error)
    if traced.failed in instance.origins:
        place = instance.origins[traced.failed].place
    read = {term.value for term in terms.subterms(traced.failed or family.predict) if term.op == "var"}
    pairs = zip((*family.inputs, *family.parameters), (*bad.point, *bad.hypothesis), strict=True)
    values = [f"{declared.name} = {number_text(value)}" for declared, value in pairs if declared in read]
    if len(values) > _SHOWN:
        values[_SHOWN:] = ["..."]
    at = f" at {', '.join(values)}" if values else ""
    hint = "exclude these values under `where` or `domain`, or guard the expression with `if`"
    return SpecError(place, f"`{key}` is undefined{at}{when}: {cause}", hint)
