"""The file: what shattering is, the class, general lemmas, the proofs, and last the bounds themselves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import resources

from vcverify.export.lean.classes import LeanClass
from vcverify.export.lean.script import Script
from vcverify.export.lean.syntax import argument
from vcverify.logic.terms import Term

_OPTIONS = (
    "linter.all false",
    "linter.unusedSectionVars false",
    "linter.unusedVariables false",
    "linter.unusedSimpArgs false",
    "maxRecDepth 100000",
    "maxHeartbeats 0",
    "synthInstance.maxSize 1000000",
    "synthInstance.maxHeartbeats 0",
)
# In an order in which each needs only those before it.
_LIBRARY = (
    "basics",
    "loops",
    "largest",
    "sums_of_bits",
    "fractions",
    "witness",
    "construction",
    "sorting",
    "counts",
    "pigeonhole",
    "sign_changes",
    "counting",
    "span",
    "refutation",
)
_WITHOUT_LOOPS = {"basics", "fractions", "witness", "sorting", "refutation"}


@dataclass(frozen=True)
class LeanBound:
    is_upper: bool
    bound: Term  # An `Int`.
    script: Script
    proof: str
    values: Sequence[Term] = ()  # Of the class's variables. With none, the bound is for all.


def lean_text(bounds: Sequence[LeanBound]) -> Iterator[str]:
    classes: list[LeanClass] = []
    for bound in bounds:
        if bound.script.about not in classes:
            classes.append(bound.script.about)
    # A bound for one size may come from a proof for every size, which is about the class with its loops.
    spaces = [
        ("WithLoops" if about.variables else "WrittenOut") if len(classes) > 1 else "TheSpec"
        for about in classes
    ]
    used = {"basics"}.union(*(bound.script.library for bound in bounds))
    # The lemmas of most arguments speak of loops, whether or not this class has any.
    has_arrays = any(about.variables for about in classes) or not used <= _WITHOUT_LOOPS
    yield "\n" + "".join(f"set_option {option}\n" for option in _OPTIONS)
    yield _heading("Definitions") + _library("shattering")
    if has_arrays:
        used.add("loops")
        yield "\n" + _library("arrays")
    yield _heading("The class")
    yield "\n".join(
        _within(space, "\n".join(about.definitions())) for space, about in zip(spaces, classes, strict=True)
    )
    yield _heading("Lemmas and proofs. Lean checks them, so they need no reading.")
    yield "\n".join(_library(name) for name in _LIBRARY if name in used)
    names = [
        f"{spaces[classes.index(bound.script.about)]}.{name}"
        for bound, name in zip(bounds, _names(bounds), strict=True)
    ]
    for bound, name in zip(bounds, names, strict=True):
        proof = f"variable (K) in\ntheorem proof{_statement(bound, ())} :=\n  {bound.proof}"
        yield "\n" + _within(name, "\n\n".join([*bound.script.declarations, proof]))
    yield _heading("The bounds")
    for bound, name in zip(bounds, names, strict=True):
        arguments = bound.script.about.theorem_arguments
        if bound.values:
            arguments = [*map(argument, bound.values), "(by decide)"]
        proof = " ".join([f"{name}.proof K", *arguments])
        yield f"theorem {name}{_statement(bound, bound.values)} :=\n  {proof}\n\n"
    yield "".join(f"#print axioms {name}\n" for name in names)


def _statement(bound: LeanBound, values: Sequence[Term]) -> str:
    about, relation = bound.script.about, "AtMost" if bound.is_upper else "AtLeast"
    if values:
        return f" : (theClass K {' '.join(map(argument, values))}).{relation} {argument(bound.bound)}"
    return f"{about.theorem_binders} : {about.applied('theClass')}.{relation} {argument(bound.bound)}"


def _names(bounds: Sequence[LeanBound]) -> Iterator[str]:
    for k, bound in enumerate(bounds):
        earlier = sum(other.is_upper == bound.is_upper for other in bounds[:k])
        yield ("upper_bound" if bound.is_upper else "lower_bound") + (f"_{earlier + 1}" if earlier else "")


def _heading(title: str) -> str:
    return f"\n/-! ## {title} -/\n\n"


def _within(namespace: str, body: str) -> str:
    return f"namespace {namespace}\n\n{body}\n\nend {namespace}\n"


def _library(name: str) -> str:
    return resources.files(__package__).joinpath("library", f"{name}.lean").read_text(encoding="utf-8")
