"""The proof of one bound, as it is being written: its lemmas, each proved apart from the others' context."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from vcverify.export.lean.classes import LeanClass
from vcverify.export.lean.facts import Fact, Formula
from vcverify.export.lean.hints import Hints
from vcverify.export.lean.linear import needed
from vcverify.export.lean.syntax import argument, text
from vcverify.export.text import DoesNotFit
from vcverify.logic import terms
from vcverify.logic.terms import Term, Variable

_ROUNDS = 3


@dataclass(frozen=True)
class Proved:
    """A Lean term that proves `AtLeast bound` or `AtMost bound` of the class."""

    proof: str
    bound: Term  # An `Int`.


@dataclass(frozen=True)
class Step:
    """A lemma, and the places of the facts that it takes after its objects."""

    head: str
    needs: Sequence[int]

    def applied(self, objects: Iterable[str], proofs: Sequence[str]) -> str:
        return f"({' '.join([self.head, *objects, *(f'({proofs[k]})' for k in self.needs)])})"


@dataclass
class Script:
    about: LeanClass
    declarations: list[str] = field(default_factory=list)
    library: set[str] = field(default_factory=set)  # The files of lemmas that it uses.
    formulas: dict[Variable, Formula] = field(default_factory=dict)
    is_native: bool = False

    def declare(self, declaration: str) -> None:
        self.declarations.append(textwrap.dedent(declaration).strip("\n"))

    def name(self, stem: str) -> str:
        """For the next declaration."""
        return f"{stem}{len(self.declarations)}"

    def follows(
        self,
        what: str,
        goal: Term,
        given: Sequence[Fact] = (),
        objects: Mapping[str, str] | None = None,
        hints: Sequence[Fact] = (),
    ) -> str:
        """A Lean term for the goal, where the objects are known by their names, and `assumed` is too."""
        step = self.step(what, goal, [fact.statement for fact in given], objects or {}, hints)
        return step.applied(objects or (), [fact.proof for fact in given])

    def step(
        self,
        what: str,
        goal: Term,
        given: Sequence[Term],
        objects: Mapping[str, str],
        hints: Sequence[Fact] = (),
    ) -> Step:
        """`objects` has the type of each name in the terms, but for the class's variables."""
        about = self.about
        known = [*given, about.assumed]
        indices = [terms.variable(Variable(name, sort="int")) for name in objects if objects[name] == "Int"]
        found = Hints([goal, *known, *(hint.formula for hint in hints)], indices, self.formulas)
        for rounds_left in range(_ROUNDS, -1, -1):
            facts = [*hints, *found.found]
            places = needed(goal, [*known, *(fact.formula for fact in facts)])
            if places is not None or not rounds_left or not found.instantiate():
                break
        if places is None:
            raise DoesNotFit(f"the export found no steps for Lean to show that {what}")
        needs, name = [k for k in places if k < len(given)], self.name("step")
        binders = [f"({each} : {kind})" for each, kind in objects.items()]
        binders += [f"(given{k} : {text(given[k])})" for k in needs]
        used = {k - len(known) for k in places if k >= len(known)}
        self.library |= {file for k in used if (file := facts[k].library)}
        lines = _lines(facts, used)
        head = f"variable (K) in\ninclude K in\ntheorem {name}{about.theorem_binders} " + "\n    ".join(
            [*binders, f": {text(goal)} := by"]
        )
        self.declare("\n  ".join([head, *lines, "settle"]))
        return Step(" ".join([name, "K", *about.theorem_arguments]), needs)


def _lines(facts: Sequence[Fact], used: set[int]) -> list[str]:
    lines, mentioned = [], set[Variable]()
    for k, fact in reversed(list(enumerate(facts))):
        if k in used or (fact.names and fact.names.value in mentioned):
            mentioned |= fact.formula.free
            statement = text(fact.statement)
            if fact.names:
                name = text(fact.names)
                lines.append(f"obtain ⟨{name}, _⟩ : ∃ {name}, {statement} := {fact.proof}")
            elif fact.guard:
                lines.append(f"have : {argument(fact.guard)} → ({statement}) := {fact.proof}")
            else:
                lines.append(f"have : {statement} := {fact.proof}")
    return lines[::-1]
