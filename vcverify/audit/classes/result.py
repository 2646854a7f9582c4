"""The records that `certify` and `check` return, and their views."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vcverify.audit.classes.description import describe, for_every
from vcverify.audit.classes.general_changes import general_changes
from vcverify.audit.classes.networks import NetworkNotes
from vcverify.audit.classes.points import NamedSet
from vcverify.audit.classes.reasons import range_text
from vcverify.audit.classes.records import EXACT_VALUE, DimensionBounds, GrowthBounds, Reason
from vcverify.audit.records import Range, Record
from vcverify.audit.trust import Reliance, TrustCategory
from vcverify.audit.verdicts import ExitCode
from vcverify.kernel.certificate import Certificate, bound_json
from vcverify.kernel.classes.general import GeneralClass
from vcverify.kernel.classes.networks import Network
from vcverify.kernel.classes.real import RealClass
from vcverify.logic.numerals import number_text
from vcverify.logic.verdicts import Verdict
from vcverify.report.blocks import Block, Code, Figures, Finding, Findings, Heading, Item, Items, Table, Text
from vcverify.report.statuses import Status
from vcverify.report.wording import sentence, signs
from vcverify.spec.titles import instance_text

if TYPE_CHECKING:
    from vcverify.report.figures.palette import Picture

ABOUT = 2  # "About" is taken to mean within this factor, and each answer that uses it says so.
_MAX_STATEMENTS = 4
_SAUER = "Bounds on growth follow from the dimension by the Sauer-Shelah lemma."


def _dimensions_json(rows: tuple[DimensionBounds, ...]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for row in rows:
        bounds = {"lower": bound_json(row.lower), "upper": bound_json(row.upper)}
        if row.gamma:
            is_decimal = Fraction(repr(float(row.gamma))) == row.gamma
            fields.setdefault("fat", []).append(
                {"gamma": float(row.gamma) if is_decimal else str(row.gamma)} | bounds
            )
        else:
            fields[row.name] = bounds
    return fields


@dataclass(frozen=True, kw_only=True)
class _Bounded(Record):
    lower: int | float  # On vc: a whole number, or `math.inf`. For a real-valued class, 0 and `math.inf`.
    upper: int | float
    verdict: Verdict = Verdict.UNKNOWN
    claims: tuple[Finding, ...] = ()  # If the spec has none, one finding says whether the bounds meet.
    hypotheses: int | None = None  # An upper bound on their number, for a finite class.
    reasons: tuple[Reason, ...] = ()
    growth: tuple[GrowthBounds, ...] = ()
    dimensions: tuple[DimensionBounds, ...] = ()
    general: tuple[str, str] | None = None  # For a claim on every value: the bounds as formulas.
    counterexample: dict[str, int] | None = None  # Values at which such a claim is false.
    holds_at: tuple[dict[str, int], ...] = ()  # Values at which it is proved, while it is open.
    bounds_text: str = ""  # All the dimensions, as in `vc = 1; ldim = 3`.
    notes: NetworkNotes = NetworkNotes()
    verified: Certificate | None = field(default=None, repr=False, compare=False)  # As the kernel has it.

    @property
    def network(self) -> Network | None:
        return self.verified.family if self.verified and isinstance(self.verified.family, Network) else None

    @property
    def is_real_valued(self) -> bool:
        return self.verified is not None and isinstance(self.verified.family, RealClass)

    @property
    def is_natarajan(self) -> bool:
        """Whether `lower` and `upper` bound the Natarajan dimension: a network with several outputs."""
        return self.network is not None and self.network.outputs > 1

    @property
    def class_lines(self) -> list[str]:
        """What was understood of the spec: the class as compiled, or the size of what was read."""
        return describe(self.verified.family) if self.verified else []

    @cached_property
    def _shattered(self) -> NamedSet:
        return NamedSet(self.verified)

    @property
    def points(self) -> list[Any]:
        """The shattered points behind the lower bound. Raises `ValueError` if its proof names none."""
        return list(self._shattered.points)  # A copy, since `hypothesis` relies on the order.

    def hypothesis(self, labelling: Sequence[int]) -> dict[str, Any]:
        """The parameters, by name, that give `points[i]` the label `labelling[i]`, which is 0 or 1."""
        return self._shattered.hypothesis(labelling)

    def findings(self) -> list[Finding]:
        return list(self.claims)

    def to_json(self) -> dict[str, Any]:
        network = {}
        if self.network:
            dimension = "natarajan" if self.is_natarajan else "vc"
            network = {"parameters": self.network.parameters, "dimension": dimension} | self.notes.to_json()
        return {
            "name": self.name,
            "constants": self.constants,
            "lower": bound_json(self.lower),
            "upper": bound_json(self.upper),
            **_dimensions_json(self.dimensions),
            "verdict": self.verdict.value,
            **network,
            **self._general_json(),
            "class": self.class_lines,
            "claims": [
                {"claim": c.statement, "verdict": c.verdict.value, "detail": c.detail} for c in self.claims
            ],
            "growth": [asdict(row) for row in self.growth],
            "evidence": [
                {"shows": r.statement, "rule": r.rule, "found_by": r.found_by} for r in self.reasons
            ],
            "seconds": round(self.seconds, 3),
        }

    def _general_json(self) -> dict[str, Any]:
        if self.general is None:
            return {"counterexample": self.counterexample} if self.counterexample else {}
        return {
            "general": dict(zip(("lower", "upper"), self.general, strict=True)),
            "counterexample": self.counterexample,
            "holds_at": list(self.holds_at),
        }

    def heading(self) -> Heading:
        return Heading(self.title, self.bounds_text)

    @property
    def scope(self) -> str:
        if self.is_natarajan:
            return "vc stands for the Natarajan dimension"
        family = self.verified and self.verified.family
        return for_every(family) if isinstance(family, GeneralClass) else ""

    def evidence(self) -> list[Block]:
        reasons = [
            Item(f" by {r.rule}: {r.explanation}", formula=r.statement, values=(r.points, r.labellings))
            for r in self.reasons
        ]
        blocks: list[Block] = [*self._class_blocks(), Items(reasons)]
        main = self.dimensions[-1] if self.is_real_valued else self
        if main.upper == math.inf > main.lower and (self.general is None or self.general[1] == "inf"):
            is_finite = self.bounds_text.endswith("< inf")
            blocks.append(
                Text(
                    "no number is certified as an upper bound" if is_finite else "no upper bound is certified"
                )
            )
        return [*blocks, *self.notes.blocks(), *self._claim_blocks(), Figures(self.pictures)]

    def notebook_view(self) -> tuple[list[Block], frozenset[str]]:
        # A class has no probability, so in its claims P and E can only be its own names.
        return [self.heading(), *self.evidence()], frozenset("PE")

    def pictures(self) -> list[Picture]:
        from vcverify.audit.classes.pictures.gallery import pictures  # It needs NumPy.

        return pictures(self.verified) if self.verified else []

    def _class_blocks(self) -> Iterator[Block]:
        yield Code(self.class_lines, "As read")
        if network := self.network:
            text = f"{network.parameters:,} parameters"
            if network.convolution_parameters:
                text += f", {network.convolution_parameters:,} of them in convolutions"
            if self.is_natarajan:
                text += f"; with {network.outputs} outputs, vc stands for the Natarajan dimension"
            yield Text(text)

    @property
    def _proved_at(self) -> str:
        return f"proved at {'; '.join(map(instance_text, self.holds_at))}"

    def _claim_blocks(self) -> Iterator[Block]:
        yield Findings(self.claims)
        if self.holds_at:
            yield Text(f"{self._proved_at}, which shows nothing about other values")
        if self.expect is not None:
            yield Text(f"the verdict is {self.summary}")


@dataclass(frozen=True, kw_only=True)
class Certification(_Bounded):
    """The result for one instance of a class spec."""

    source: str = ""
    note: str = ""
    certificate: Path | None = None
    tried: tuple[str, ...] = ()  # For an unknown verdict: what gave no answer, and what might help.
    advice: tuple[str, ...] = ()
    interrupted: bool = field(default=False, repr=False)
    was_cut_off: bool = field(default=False, repr=False)  # By the time limit.
    is_dimension_loose: bool = field(default=False, repr=False)  # No claim asked for tight bounds on it.

    def to_json(self) -> dict[str, Any]:
        return {
            **super().to_json(),
            "certificate": None if self.certificate is None else str(self.certificate),
            "spec": self.path,
            "tried": list(self.tried),
        }

    def bounds(self) -> dict[str, Range]:
        bounds: dict[str, Range] = {} if self.is_real_valued else {"vc": (self.lower, self.upper)}
        bounds |= {row.label: (row.lower, row.upper) for row in self.dimensions}
        return bounds | {f"growth({row.n})": (row.lower, row.upper) for row in self.growth}

    def changes_in_general(self, before: tuple[str, str]) -> Iterable[tuple[str, bool]]:
        if self.general and self.verified and isinstance(self.verified.family, GeneralClass):
            return general_changes(self.verified.family, before, self.general)
        return super().changes_in_general(before)

    def trusted(self) -> Iterator[Reliance]:
        for theorem in self.verified.theorems if self.verified else ():
            yield from (Reliance(TrustCategory.KERNEL, *rule) for rule in theorem.rests_on.items())
        if self.growth:
            yield Reliance(TrustCategory.KERNEL, "Sauer's sum", _SAUER)

    def evidence(self) -> list[Block]:
        return [*super().evidence(), *self._advice_blocks()]

    def printed(self) -> list[Block]:
        return [*super().printed(), *self._file_blocks()]

    def printed_growth(self) -> list[Block]:
        """What `vcverify growth` prints."""
        rows = [
            (
                str(row.n),
                " to ".join(map(number_text, sorted({row.lower, row.upper}))),
                number_text(row.sauer),
                number_text(1 << row.n),
            )
            for row in self.growth
        ]
        table = Table(("n", "growth(n)", "Sauer's sum", "2^n"), rows, ">>>>")
        first = range_text("n", self.lower + 1, self.upper + 1)
        ending = (
            "no break point" if self.lower == math.inf else f"break point, the first n below 2^n: {first}"
        )
        return [
            self.heading(),
            *self._class_blocks(),
            table,
            Text(ending),
            *self._advice_blocks(),
            *self._file_blocks(),
        ]

    def _advice_blocks(self) -> list[Block]:
        return [Items([*map(Item, self.tried)], "tried"), Items([*map(Item, self.advice)], "what might help")]

    def _file_blocks(self) -> list[Block]:
        return [Text(f"certificate: {self.certificate}")] if self.certificate else []

    def explanation(self) -> str:
        where = f"At {instance_text(self.constants)}, " if self.constants else ""
        outcome = "is false" if self.verdict is Verdict.REFUTED else "is not settled"
        claim = next((claim for claim in self.claims if claim.verdict is self.verdict), None)
        if claim is None:
            return ""
        if claim.statement.startswith(EXACT_VALUE):
            return sentence(f"{where}{claim.statement} {outcome}. Certified: {signs(claim.detail)}")
        if self.general is None or self.counterexample:
            return f"{where}`{claim.statement}` {outcome}. Certified: {signs(claim.detail)}."
        partly = f", though it is {self._proved_at}" if self.holds_at else ""
        bounds = self.bounds_text.replace(" = ", " == ")
        return f"{where}`{claim.statement}` {outcome}{partly}. Certified for every value: `{bounds}`."

    @property
    def open_variables(self) -> list[str]:
        family = self.verified and self.verified.family
        return [variable.name for variable in family.variables] if isinstance(family, GeneralClass) else []

    def statements(self) -> list[str]:
        return [claim.statement for claim in self.claims[:_MAX_STATEMENTS]]

    @property
    def remark(self) -> str:
        if self.counterexample:
            return f"false at {instance_text(self.counterexample)}"
        is_said = any(claim.statement.replace("==", "=") == self.bounds_text for claim in self.claims)
        return "" if is_said or self.is_dimension_loose else f"certified: {signs(self.bounds_text)}"

    @property
    def caption(self) -> str:
        where = f"At {instance_text(self.constants)}" if self.constants else "Certified"
        if self.is_dimension_loose:
            return f"{where}: the claims below. None is about the dimension, so its bounds were left loose"
        if self.general:
            where += ", for every value" if self.constants else " for every value"
        return f"{where}: " + "; ".join(
            f"`{text}`" for text in self.bounds_text.replace(" = ", " == ").split("; ")
        )

    @property
    def headline_obstacle(self) -> str:
        """The spec of a network claims bounds, which may be proved and still be far from W."""
        size = self.network.parameters if self.network else None
        if size is None or (size <= ABOUT * self.lower and self.upper <= ABOUT * size):
            return ""
        return f"The certified bounds do not put the dimension within a factor of {ABOUT} of W."


@dataclass(frozen=True, kw_only=True)
class Check(_Bounded):
    """The result of rechecking a certificate. Unless it is valid, its bounds are 0 and inf.

    With a spec, the verdict of a valid one is on the claims. An instance with no certificate has no `path`.
    """

    reason: str = ""  # Why it is not valid: it was rejected, ran out of time, or is missing.

    @property
    def is_valid(self) -> bool:
        return self.verified is not None

    def to_json(self) -> dict[str, Any]:
        own = {"certificate": self.path or None, "valid": self.is_valid, "reason": self.reason}
        return super().to_json() | own

    def heading(self) -> Heading:
        if self.is_valid:
            state = self.summary if self.claims else "the certificate is valid"
            return Heading(self.title, f"{self.bounds_text}; {state}")
        word = "rejected" if self.verdict is Verdict.REFUTED else "unknown"
        return Heading(self.path or self.title, f"{word}: {self.reason}", self.status)

    def evidence(self) -> list[Block]:
        return super().evidence() if self.is_valid else []

    def printed(self) -> list[Block]:
        if not self.is_valid:
            return [self.heading()]
        state, status = "valid" if self.path else "shares another instance's certificate", Status.PROVED
        if self.exit_code is not ExitCode.PROVED:
            state, status = f"the evidence holds, but the spec is {self.verdict}", self.status
        return [
            Heading(self.path or self.title, state, status),
            Heading(self.title, self.bounds_text, level=2),
            *self._class_blocks(),
            *(Text(f"{reason.statement:<9}  by {reason.rule}") for reason in self.reasons),
            *self._claim_blocks(),
        ]
