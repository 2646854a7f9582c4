"""Checks a derivation which says that there is a constant, by trying values for it."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from flint import fmpq

from vcverify.derive.checker import Checked, check
from vcverify.derive.derivation import Derivation
from vcverify.derive.outcomes import StepOutcome
from vcverify.logic.verdicts import Verdict
from vcverify.spec.errors import SpecError
from vcverify.spec.titles import instance_text

_VALUES = tuple(
    map(fmpq, ("1", "2", "4", "1/2", "8", "1/4", "32", "1/16", "256", "1/256", "100000", "1/100000"))
)
_MAX_CHOICES = 150


def search(
    first: Derivation, read: Callable[[dict[str, fmpq]], Derivation], until: float
) -> tuple[Derivation, Checked]:
    """The derivation at the values that did best. One value serves all of its steps."""
    best: tuple[Derivation, Checked] | None = None
    for values in itertools.islice(_choices(first.open_constants), _MAX_CHOICES):
        now = time.monotonic()
        # A value may make the assumptions contradict each other, and then it is of no use.
        try:
            derivation = read(values)
            checked = check(derivation, now + (until - now) / 2 if first.open_constants else until)
        except SpecError:
            if not first.open_constants:
                raise
        else:
            if best is None or _merit(checked) > _merit(best[1]):
                best = derivation, checked
        if (best and best[1].is_proved and not best[1].caveat) or until - time.monotonic() < 1:
            break
    derivation, checked = best or (first, check(first, until))
    return derivation, _without_refutations(derivation, checked)


def _choices(names: tuple[str, ...]) -> Iterator[dict[str, fmpq]]:
    for reach in range(1, len(_VALUES) + 1) if names else (1,):
        for row in itertools.product(_VALUES[:reach], repeat=len(names)):
            if not names or _VALUES[reach - 1] in row:
                yield dict(zip(names, row, strict=True))


def _merit(checked: Checked) -> tuple[bool, int, int]:
    """A value that may make the assumptions vacuous comes last, however much it proves."""
    verdicts = [outcome.verdict for outcome in checked.outcomes]
    return not checked.caveat, -verdicts.count(Verdict.REFUTED), verdicts.count(Verdict.PROVED)


def _without_refutations(derivation: Derivation, checked: Checked) -> Checked:
    """A step that fails at these values may hold at others."""
    values = instance_text(derivation.constants)
    hint = "give the constant a value that works, as in `constant(8)`"
    outcomes, evidence = list(checked.outcomes), list(checked.evidence)
    for k, outcome in enumerate(outcomes):
        if outcome.verdict is Verdict.REFUTED:
            outcomes[k] = StepOutcome(Verdict.UNKNOWN, f"with {values} it is {outcome.reason}", hint=hint)
            evidence[k] = None
    return replace(checked, outcomes=outcomes, evidence=evidence)
