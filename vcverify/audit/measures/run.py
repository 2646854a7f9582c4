"""Runs a measure's spec, and makes its record."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace

from vcverify.audit.classes.certification import Options
from vcverify.audit.measures import complexities, learners
from vcverify.audit.measures.listings import better_listings, stored_listing
from vcverify.audit.measures.result import MeasureResult
from vcverify.kernel.classes.formulas import FormulaClass
from vcverify.kernel.classes.real import RealClass
from vcverify.kernel.classes.tables import Table
from vcverify.logic.verdicts import Verdict
from vcverify.report.blocks import Finding
from vcverify.report.wording import count
from vcverify.runtime import child
from vcverify.runtime.limits import GRACE_SECONDS, OutOfTime, OverLimit, stopping_at
from vcverify.spec.document import Mapping
from vcverify.spec.header import read_header
from vcverify.spec.measures import KEYS, MeasureSpec, read_measure
from vcverify.spec.titles import instance_title

# For each measure: what a proved verdict says, and the conventions.
_TEXTS = {
    "rademacher": (
        "the list of labellings is complete",
        "The complexity is the mean, over random signs s, of the largest (s_1 h(x_1) + ... + s_n h(x_n))/n. "
        "Labels are +1 or -1, a real output is taken as it is, and there is no absolute value.",
    ),
    "covering": (
        "the list of labellings is complete",
        "The distance of two labellings is the share of the points on which they differ. A cover is made of "
        "the class's own labellings, and has one at most the radius from each. A packing's members are more "
        "than the radius apart. Dudley's integral is of sqrt(ln N(u)) from 0 to 2, at u = 2 sqrt(distance).",
    ),
    "online": (
        "a hypothesis fits each sequence, and every learner ran",
        "A learner predicts each label before it sees it, and says 1 on a tie. The bounds hold for every "
        "sequence that some hypothesis fits. FIND-S runs only on a class that is closed under intersection.",
    ),
    "pac": (
        "every trial ran",
        "Each trial draws an independent sample, labels it by the target, runs FIND-S, and computes the true "
        "error exactly. Each interval is for the chance of failure under this target and this distribution.",
    ),
}


def measure_document(document: Mapping, options: Options = Options()) -> Iterator[MeasureResult]:  # noqa: B008
    start, header = time.monotonic(), read_header(document, document.fields(KEYS))
    deadline = start + options.seconds(header)
    result = MeasureResult(
        name=header.name,
        path=document.source.path,
        measure="",
        subject="not read yet",
        quantities=(),
        conventions="",
        finding=Finding(document.place, "the measure", Verdict.UNKNOWN, ""),
    )
    try:
        with stopping_at(deadline + GRACE_SECONDS):
            for better in _measurements(read_measure(document), options, deadline):
                result = better
    except OverLimit as limit:
        if result.verdict is not Verdict.REFUTED:
            timed_out = f"{options.seconds(header):g} s ran out; allow more with --timeout"
            result = _unknown(
                result, f"{timed_out if isinstance(limit, OutOfTime) else limit}, or ask for less"
            )
    yield replace(result, seconds=time.monotonic() - start)


def _measurements(spec: MeasureSpec, options: Options, deadline: float) -> Iterator[MeasureResult]:
    """Each has more than the one before, so that a timeout leaves the last."""
    family, result = spec.instance.family, _blank(spec)
    yield result
    if isinstance(family, RealClass):
        result = _unknown(result, "a class with a real `output` has no list of labellings")
        yield replace(result, quantities=(complexities.estimate(spec, [], deadline),))
    elif isinstance(family, FormulaClass | Table) and spec.measure in ("online", "pac"):
        yield from _learn(result, spec, family, deadline)
    else:
        yield from _on_points(result, spec, options, deadline)


def _blank(spec: MeasureSpec) -> MeasureResult:
    instance, entry, n = spec.instance, spec.fields["measure"], len(spec.points)
    statement, conventions = _TEXTS[spec.measure]
    return MeasureResult(
        name=spec.header.name,
        path=entry.source.path,
        measure=spec.measure,
        subject=f"{instance_title(instance.header.name, instance.constants)} on {count(n, 'point')}",
        quantities=(),
        conventions=conventions,
        finding=Finding(entry.place, statement, Verdict.PROVED, ""),
        expect=spec.header.expect,
    )


def _unknown(result: MeasureResult, reason: str) -> MeasureResult:
    return replace(result, finding=replace(result.finding, verdict=Verdict.UNKNOWN, detail=reason))


def _on_points(
    result: MeasureResult, spec: MeasureSpec, options: Options, deadline: float
) -> Iterator[MeasureResult]:
    listing = stored_listing(spec, options, deadline + GRACE_SECONDS)
    try:
        for better in better_listings(listing, options, deadline):
            listing = better
        if spec.measure == "rademacher":
            listing = complexities.with_rademacher(listing)
            quantities = complexities.rademacher_quantities(listing, deadline)
        else:
            for better in complexities.with_covers(listing, deadline):
                listing = better
            quantities = complexities.covering_quantities(listing)
    finally:
        result = replace(result, certificate=listing.save(options.out))
    if not listing.is_complete:
        result = _unknown(result, listing.obstacle)
    for quantity in quantities:
        result = replace(result, quantities=(*result.quantities, quantity))
        yield result


def _learn(
    result: MeasureResult, spec: MeasureSpec, family: FormulaClass | Table, deadline: float
) -> Iterator[MeasureResult]:
    parts = learners.online_parts if spec.measure == "online" else learners.pac_parts
    for part in child.stream(lambda: parts(spec, family), deadline):
        runs = (*result.runs, part.run) if part.run else result.runs
        result = replace(result, quantities=(*result.quantities, *part.quantities), runs=runs)
        if part.misfit is not None:
            place = spec.sequence[part.misfit].place
            detail = (
                f"{place}: no hypothesis fits example {part.misfit + 1} with those before it, "
                "so the learners stop there"
            )
            finding = Finding(place, "a hypothesis fits the sequence", Verdict.REFUTED, detail)
            result = replace(result, finding=finding)
        yield result
