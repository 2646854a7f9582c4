"""A lower bound from rational points, with a hypothesis for each labelling. Lean's kernel evaluates them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from vcverify.export.hypotheses.checked import ShatteredSet
from vcverify.export.lean.script import Proved, Script
from vcverify.export.lean.syntax import text
from vcverify.export.lean.typed import is_real
from vcverify.export.text import Oversized
from vcverify.kernel.classes.formulas import Vector
from vcverify.kernel.classes.general import Array
from vcverify.logic.rewriting import rewrite
from vcverify.logic.terms import Term, apply, constant, le

MAX_POINTS = 10
_MAX_OPERATIONS = 2_000_000
_INTO_FIELD = (
    "theClass, maximum, equal_iff (α := K), value_le (K := K), value_lt (K := K), value_ite, value_add, "
    "value_sub, value_neg, value_mul, value_div, value_inv, value_pow, value_zpow, value_numeral, value_whole"
)


def prove(script: Script, shattered: ShatteredSet) -> Proved:
    about, n = script.about, len(shattered.points)
    if n > MAX_POINTS or (about.predict().size * n << n) > _MAX_OPERATIONS:
        raise Oversized(f"it would take Lean too long to evaluate all labellings of {n} points")
    inputs, parameters = about.family.inputs, about.family.parameters
    hypotheses = [shattered.hypothesis(labels) for labels in product((0, 1), repeat=n)]
    script.library |= {"fractions", "witness"}
    script.declare("open Fraction")
    script.declare(f"def points : List (Point Fraction) := [\n  {_listed(inputs, shattered.points)}]")
    script.declare(f"def hypotheses : List (Parameters Fraction) := [\n  {_listed(parameters, hypotheses)}]")
    same = f"by intros; refine .trans ?_ decide_eq_true_iff.symm; simp only [{_INTO_FIELD}]"
    proof = f"""HypothesisClass.AtLeast.of_witness (X' := Point Fraction) (P' := Parameters Fraction)
    (fun point => {_in_field(script, inputs, "point")})
    (fun theta => {_in_field(script, parameters, "theta")})
    (fun point => {_decided(about.is_point())})
    (fun theta => {_decided(about.is_hypothesis())})
    (fun theta point => {_decided(about.predict())})
    ({same})
    ({same})
    ({same})
    points hypotheses {n} (by decide +kernel)"""
    return Proved(proof, constant(n))


def _decided(condition: Term) -> str:
    """Fractions of equal value need not be the same, so an equation becomes two inequalities."""

    def change(part: Term) -> Term | None:
        if part.op != "eq" or not is_real(part.args[0]):
            return None
        left, right = (rewrite(side, change) for side in part.args)
        return apply("and", le(left, right), le(right, left))

    return f"decide ({text(rewrite(condition, change), 'Fraction')})"


def _listed(arrays: Sequence[Array], vectors: Sequence[Vector]) -> str:
    def written(vector: Vector) -> str:
        values = (
            str(value == 1).lower() if array.variable.sort == "bool" else str(value)
            for array, value in zip(arrays, vector, strict=True)
        )
        return f"⟨{', '.join(values)}⟩"

    return ",\n  ".join(map(written, vectors))


def _in_field(script: Script, arrays: Sequence[Array], owner: str) -> str:
    fields = []
    for array in arrays:
        field = f"{owner}.{script.about.names[array.variable]}"
        fields.append(f"Fraction.value {field}" if array.variable.sort == "real" else field)
    return f"⟨{', '.join(fields)}⟩"
