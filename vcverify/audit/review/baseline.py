"""Compares an audit with the `audit.json` of an earlier one. No verdict ever rests on that file."""

from __future__ import annotations

import json
import math
import os
import sys
from collections.abc import Callable, Hashable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from vcverify.audit.kinds import kind_run_by
from vcverify.audit.records import Range, Record, Result, as_argument
from vcverify.audit.review.record import FORMAT, VERSION, Audit, Skipped, Spec
from vcverify.logic.verdicts import Verdict
from vcverify.report.blocks import Finding
from vcverify.report.statuses import Status
from vcverify.runtime.store import as_record
from vcverify.spec.errors import Place, SpecError
from vcverify.spec.titles import titled

MAX_BYTES = 200_000_000

_STRENGTH = {Status.PROVED: 2, Status.ASSUMED: 1}


@dataclass(frozen=True, eq=False)
class Earlier:
    """One spec of the earlier audit. Its results have no `record`."""

    spec: Spec
    assumptions: list[str]
    record: dict[str, Any]  # As it was stored.


@dataclass(frozen=True)
class Baseline:
    path: Path
    specs: list[Earlier]
    # From audits before it, some of whose results it had lost.
    outstanding: list[Earlier]


@dataclass(frozen=True)
class Change:
    spec: str
    title: str
    change: str
    is_loss: bool = False


@dataclass(frozen=True, kw_only=True)
class SinceBaseline(Record):
    """It is a record, so that a loss shows in JUnit and in annotations."""

    changes: tuple[Change, ...]
    outstanding: tuple[dict[str, Any], ...]  # Earlier specs that the next audit is compared with too.
    name: str = "Nothing is lost since the baseline"

    @property
    def losses(self) -> list[Change]:
        return [change for change in self.changes if change.is_loss]

    @property
    def verdict(self) -> Verdict:
        return Verdict.REFUTED if self.losses else Verdict.PROVED

    def findings(self) -> list[Finding]:
        return [
            Finding(Place(loss.spec), f"nothing is lost in {loss.title}", Verdict.REFUTED, loss.change)
            for loss in self.losses
        ]

    def to_json(self) -> list[dict[str, Any]]:
        """No line of `--json`, which holds results alone."""
        return []

    def entry(self) -> dict[str, Any]:
        """What `audit.json` holds of it."""
        return {"path": self.path, "changes": [*map(asdict, self.changes)], "outstanding": self.outstanding}


_Bound = int | Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)] | Literal["inf"]


class _StoredClaim(Struct):
    claim: str
    status: Status


class _StoredResult(Struct):
    instance: str
    status: Status
    claims: list[_StoredClaim]
    bounds: dict[str, _StoredRange]
    files: dict[str, str]
    searched: str
    output: list[_StoredLine] = []


class _StoredLine(Struct):
    general: _StoredFormulas | None = None


class _StoredFormulas(Struct):
    lower: str
    upper: str


class _StoredRange(Struct):
    lower: _Bound
    upper: _Bound


class _StoredSpec(Struct):
    spec: str
    name: str
    sha256: str
    assumptions: list[str]
    results: list[_StoredResult]
    command: str | None = None


def read_baseline(path: Path) -> Baseline:
    """Raises `SpecError` unless the whole file is sound: a part of one would hide a loss."""

    def error(message: str, line: int = 1) -> SpecError:
        return SpecError(Place(str(path), line), message, "give the audit.json of an earlier audit")

    if not os.path.isfile(path):
        raise error("the baseline is not a file" if os.path.exists(path) else "there is no such file")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise error(f"the baseline is larger than {MAX_BYTES:,} bytes")
        record = json.loads(path.read_bytes())
    except OSError as problem:
        raise error(f"cannot read the file: {problem.strerror}") from None
    except (ValueError, RecursionError) as problem:
        message = "the baseline is not valid JSON; it may have been cut off"
        raise error(message, getattr(problem, "lineno", 1)) from None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise error("the file is not the record of an audit")
    if record.get("version") != VERSION:
        raise error(f"this release reads format version {VERSION} only")
    try:
        comparison = as_record(record.get("baseline") or {}, dict)
        specs, outstanding = (
            [_earlier(spec) for spec in as_record(stored, list)]
            for stored in (record.get("specs"), comparison.get("outstanding", []))
        )
        return Baseline(path, specs, outstanding)
    except ValueError as problem:
        raise error(f"the baseline is damaged: {problem}") from None


def _earlier(record: Any) -> Earlier:
    stored = as_record(record, _StoredSpec)
    kind = kind_run_by(stored.command) if stored.command else None
    spec = Spec(stored.spec, stored.name, kind, sha256=stored.sha256)
    for old in stored.results:
        claims = tuple((claim.claim, claim.status) for claim in old.claims)
        bounds = {name: (_number(ends.lower), _number(ends.upper)) for name, ends in old.bounds.items()}
        result = Result(
            None, old.status, old.instance, claims, bounds, files=old.files, searched=old.searched
        )
        formulas = ((line.general.lower, line.general.upper) for line in old.output if line.general)
        spec.results.append(replace(result, general=next(formulas, None)))
    return Earlier(spec, stored.assumptions, record)


def _number(bound: _Bound) -> int | float:
    return math.inf if bound == "inf" else bound


def compare(baseline: Baseline, audit: Audit) -> SinceBaseline:
    partners = _partners([earlier.spec for earlier in baseline.specs], audit.specs)
    known = set(partners.values())
    changes: list[Change] = []
    outstanding: list[dict[str, Any]] = []
    for old in (*baseline.specs, *baseline.outstanding):
        is_last = old in baseline.specs
        partner = (partners if is_last else _partners([old.spec], audit.specs)).get(old.spec)
        found = [change for change in _spec_changes(old, partner) if is_last or change.is_loss]
        changes += [change for change in found if change not in changes]
        is_unmet = any(change.is_loss for change in found) or (partner is not None and _is_cut(partner))
        if is_unmet and old.record not in outstanding:
            outstanding.append(old.record)
    changes += [Change(s.label, s.name, f"it is new, and {s.status}") for s in audit.specs if s not in known]
    losses_first = sorted(changes, key=lambda change: not change.is_loss)
    return SinceBaseline(
        path=as_argument(baseline.path), changes=tuple(losses_first), outstanding=tuple(outstanding)
    )


def _is_cut(spec: Spec) -> bool:
    """What Ctrl-C cut short is not known to be lost."""
    return any(isinstance(result.record, Skipped) for result in spec.results)


def _partners(old: list[Spec], new: list[Spec]) -> dict[Spec, Spec]:
    """A spec that was moved, or is reached from another folder, is known by its content or its name."""
    keys: list[Callable[[Spec], Hashable]] = [
        lambda spec: spec.label,
        lambda spec: spec.sha256 or spec,
        lambda spec: (spec.kind, spec.name),
    ]
    partners: dict[Spec, Spec] = {}
    for key in keys:
        taken = set(partners.values())
        free = {key(spec): spec for spec in new if spec not in taken}
        partners |= {spec: free.pop(key(spec)) for spec in old if spec not in partners and key(spec) in free}
    return partners


def _spec_changes(earlier: Earlier, spec: Spec | None) -> Iterator[Change]:
    old = earlier.spec
    results = {result.instance: result for result in spec.results} if spec else {}
    is_cut = spec is not None and _is_cut(spec)

    def change(instance: str, text: str, is_loss: bool = False) -> Change:
        now = spec or old
        return Change(now.label, titled(now.name, instance), text, is_loss)

    for before in old.results:
        after = results.pop(before.instance, None)
        if is_cut and (after is None or after.status is Status.UNKNOWN):
            continue
        if after is None or after.problem:
            fate = "could not be checked" if spec and spec.status is Status.UNCHECKED else "is gone"
            proved = [(claim, status) for claim, status in before.claims if status in _STRENGTH]
            for claim, status in proved:
                yield change(before.instance, f"`{claim}` was {status}, and {fate}", True)
            if not proved and not (after and after.status is before.status):
                yield change(before.instance, f"it was {before.status}, and {fate}")
            continue
        for text, is_loss in (*_claim_changes(before, after), *_bound_changes(before.bounds, after.bounds)):
            yield change(before.instance, text, is_loss)
        for text, is_loss in after.record.changes_in_general(before.general) if before.general else ():
            yield change(before.instance, text, is_loss)
    if spec is None:
        return
    yield from (
        change(key, f"it is new, and {new.status}") for key, new in results.items() if not new.problem
    )
    if spec.label != old.label:
        yield change("", f"the spec was at {old.label}")
    if spec.sha256 != old.sha256:
        before_texts = set(map(_squeezed, earlier.assumptions))
        added = [f"`{text}`" for text in spec.assumptions if _squeezed(text) not in before_texts]
        yield change("", "the spec was edited" + (f", and now assumes {', '.join(added)}" if added else ""))


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _claim_changes(before: Result, after: Result) -> Iterator[tuple[str, bool]]:
    """Claims are compared as they are written, but for spaces. Steps of a chain may read alike."""
    now: dict[str, list[tuple[str, Status]]] = {}
    for claim in after.claims:
        now.setdefault(_squeezed(claim[0]), []).append(claim)
    for text, was in before.claims:
        same = now.get(_squeezed(text))
        status = same.pop(0)[1] if same else None
        if status is not was:
            is_loss = _STRENGTH.get(status or Status.UNKNOWN, 0) < _STRENGTH.get(was, 0)
            yield f"`{text}` was {was}, and is {f'now {status}' if status else 'gone'}", is_loss
    yield from ((f"`{text}` is new, and {status}", False) for left in now.values() for text, status in left)
    if not before.claims and not after.claims and before.status is not after.status:
        yield f"it was {before.status}, and is now {after.status}", False


def _bound_changes(before: dict[str, Range], after: dict[str, Range]) -> Iterator[tuple[str, bool]]:
    for name, (lower, upper) in before.items():
        if name not in after:
            yield f"the bounds on {name} are gone", (lower, upper) != (0, math.inf)
            continue
        for side, was, now, sign in (
            ("lower", lower, after[name][0], 1),
            ("upper", upper, after[name][1], -1),
        ):
            if was != now:
                is_looser = sign * now < sign * was
                how = "looser" if is_looser else "tighter"
                yield f"the {side} bound on {name} got {how}: from {was} to {now}", is_looser
