"""A class as Lean definitions that a reader can compare with the spec."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse

from vcverify.export.lean.linear import needed
from vcverify.export.lean.syntax import argument, identifiers, subscripted, text, wrapped
from vcverify.export.lean.typed import Typing
from vcverify.export.text import Oversized
from vcverify.kernel.classes.formulas import FormulaClass
from vcverify.kernel.classes.general import Array, GeneralClass
from vcverify.kernel.classes.tables import Table
from vcverify.logic import terms
from vcverify.logic.rewriting import instance
from vcverify.logic.terms import INPUT, PARAMETER, Term, Variable, constant

_MAX_FIELDS = 500
_MAX_ONES = 5000
_TYPES = {"real": "K", "int": "Int", "bool": "Bool"}


@dataclass(frozen=True)
class LeanClass:
    """A fixed class is a general one with no variables, whose arrays each hold one value."""

    family: GeneralClass
    names: dict[Variable, str]

    @staticmethod
    def of(family: FormulaClass | GeneralClass) -> LeanClass:
        if isinstance(family, FormulaClass):
            inputs, parameters = (tuple(map(_scalar, part)) for part in (family.inputs, family.parameters))
            family = GeneralClass(
                (), terms.TRUE, inputs, parameters, family.domain, family.where, family.predict
            )
        declared = [*family.variables, *family.shapes]
        if len(declared) > _MAX_FIELDS:
            raise Oversized(f"the class has more than {_MAX_FIELDS} inputs and parameters")
        return LeanClass(family, dict(zip(declared, identifiers(v.name for v in declared), strict=True)))

    def predicting(self, predict: Term) -> LeanClass:
        return replace(self, family=replace(self.family, predict=predict))

    @property
    def variables(self) -> list[str]:
        return [self.names[variable] for variable in self.family.variables]

    def applied(self, name: str) -> str:
        """A definition of the class, at the field and the variables."""
        return f"({' '.join([name, 'K', *self.variables])})"

    @property
    def binders(self) -> str:
        return "".join(f" ({name} : Int)" for name in self.variables)

    @property
    def theorem_binders(self) -> str:
        """A theorem takes the variables, and a proof of what the spec assumes of them."""
        return f"{self.binders} (assumed : {text(self.assumed)})" if self.variables else ""

    @property
    def theorem_arguments(self) -> list[str]:
        return [*self.variables, "assumed"] if self.variables else []

    def at(self, point: str = "point", hypothesis: str = "theta") -> Typing:
        owners = {INPUT: f"{point}.", PARAMETER: f"{hypothesis}."}
        return Typing({v: owners.get(v.role, "") + name for v, name in self.names.items()})

    @property
    def assumed(self) -> Term:
        return self.at().condition(self.family.assume)

    def is_point(self, point: str = "point") -> Term:
        return self.at(point=point).condition(self._admitted(self.family.inputs, self.family.domain))

    def is_hypothesis(self, hypothesis: str = "theta") -> Term:
        return self.at(hypothesis=hypothesis).condition(
            self._admitted(self.family.parameters, self.family.where)
        )

    def predict(self, point: str = "point", hypothesis: str = "theta") -> Term:
        return self.at(point, hypothesis).condition(self.family.predict)

    def definitions(self) -> Iterator[str]:
        yield from self._structure("Point", "inputs", self.family.inputs)
        yield from self._structure("Parameters", "parameters", self.family.parameters)
        yield "variable (K) in"
        types = " ".join(map(self.applied, ("Point", "Parameters")))
        yield f"def theClass{self.binders} : HypothesisClass {types} where"
        yield wrapped(f"  isPoint point := {text(self.is_point())}")
        yield wrapped(f"  isHypothesis theta := {text(self.is_hypothesis())}")
        yield wrapped(f"  predict theta point := {text(self.predict())}")

    def _admitted(self, arrays: Sequence[Array], condition: Term) -> Term:
        """A spec allows no value at which the condition is undefined, but in Lean 1/0 has a value."""
        ranges = [_in_range(array) for array in arrays if array.limits]
        if condition.is_total:
            return terms.both(*ranges, condition)
        self.at().condition(condition)  # One that is too long, or has no Lean form, is refused here.
        needs = terms.conjuncts(self.family.is_defined(condition))
        return terms.both(*ranges, *filterfalse(self._always_holds, needs), condition)

    def _always_holds(self, condition: Term) -> bool:
        """By linear arithmetic, as a[i + 1] is in range for i < k - 1. To state it would only be clutter."""
        known = [self.family.assume]
        while condition.op == "all":
            index = terms.variable(Variable(subscripted("k", len(known)), sort="int"))
            known.append(terms.within(condition, index))
            condition = instance(condition, index)
        typed = self.at().condition
        return needed(typed(condition), list(map(typed, known))) is not None

    def _structure(self, name: str, key: str, arrays: Sequence[Array]) -> Iterator[str]:
        yield f"/-- The spec's `{key}`. -/"
        yield f"structure {name} (K : Type){self.binders} where"
        for array in arrays:
            held = _TYPES[array.variable.sort]
            for k, length in enumerate(reversed(array.shape)):
                held = f"Vec {f'({held})' if k else held} {argument(self.at().whole(length))}"
            yield f"  {self.names[array.variable]} : {held}"
        yield ""


def as_formulas(table: Table) -> FormulaClass:
    if sum(map(len, table.rows)) + len(table.rows) > _MAX_ONES:
        raise Oversized(f"the table has more than {_MAX_ONES:,} ones and rows")
    column = Variable("column", INPUT, 0, "int", (0, table.width - 1))
    row = Variable("row", PARAMETER, 0, "int", (0, len(table.rows) - 1))
    lines = (
        terms.both(
            terms.eq(terms.variable(row), k),
            terms.either(*(terms.eq(terms.variable(column), j) for j in ones)),
        )
        for k, ones in enumerate(table.rows)
    )
    return FormulaClass((column,), (row,), terms.TRUE, terms.TRUE, terms.either(*lines))


def _scalar(variable: Variable) -> Array:
    return Array(
        variable, limits=tuple(map(constant, variable.bounds or ())) if variable.sort == "int" else ()
    )


def _in_range(array: Array) -> Term:
    lo, hi = array.limits
    return array.over_entries("all", terms.both(terms.le(lo, array.entry), terms.le(array.entry, hi)))
