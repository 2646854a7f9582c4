"""Answers whether ten samples for each parameter are what a network needs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from vcverify.audit.answers import HeadlineAnswer, W, left_out
from vcverify.audit.records import Record
from vcverify.audit.sweeps.needs_view import percent, slope_cell
from vcverify.audit.sweeps.records import RULE, Curve, Side, points_text
from vcverify.audit.sweeps.result import SweepResult
from vcverify.report.statuses import Status
from vcverify.report.wording import count, joined
from vcverify.sweep.knees import CONFIDENCE
from vcverify.sweep.needs import NeedSlope

_TEN_W = f"{RULE}{W}"
_LEVELLED_OFF = {
    Side.BELOW: "before",
    Side.ABOVE: "after",
    Side.UNRESOLVED: "unclear",
    Side.OUT_OF_RANGE: "not tried",
}


def on_the_rule(records: Sequence[Record]) -> HeadlineAnswer | None:
    sweeps = [record for record in records if isinstance(record, SweepResult)]
    curves = [curve for sweep in sweeps for curve in sweep.curves]
    if not curves:
        return None
    sides = _sides(curves, "parameters")
    tightest = " or ".join(
        f"{100 * each:g}" for each in sorted({curve.knees[0].tolerance for curve in curves})
    )
    sentences = [
        "W counts the parameters. A network levels off at its knee: the least training size whose accuracy "
        f"is within {tightest} percentage point{'' if tightest == '1' else 's'} of that at the largest size.",
        *_marks(curves),
        *_trends(sweeps),
        *left_out(sum(len(sweep.unfinished) for sweep in sweeps), "network", "had runs missing"),
    ]
    names = Counter(curve.name for curve in curves)
    table = (
        ("Network (accuracy)", _TEN_W, "Knee lies in", "Before or after?"),
        *(
            _row(curve.name if names[curve.name] == 1 else f"{sweep.name}: {curve.name}", curve)
            for sweep in sweeps
            for curve in sweep.curves
        ),
    )
    counts = (
        ("Knees", *(f"At {points_text(tolerance)}" for tolerance in sides)),
        *_counts(sides, _TEN_W, sides),
        *_counts(_sides(curves, "convolution_parameters"), f"{RULE} × convolutions' parameters", sides),
    )
    short, details = _short(curves, sides), tuple(_details(sweeps))
    return HeadlineAnswer(Status.MEASURED, short, tuple(sentences), table, details, counts)


def _short(curves: Sequence[Curve], sides: dict[float, Counter[Side]]) -> str:
    """Its count is that of the table's last column."""
    early = sum(_side(curve) is Side.BELOW for curve in curves)
    some = f"{early} of {count(len(curves), 'network')} levelled off before {_TEN_W} samples"
    if all(found[Side.BELOW] for found in sides.values()):
        return f"No, as measured: {some}."
    if any(found[Side.BELOW] for found in sides.values()):
        other = "none with another" if early else "some with a looser"
        return f"As measured, it depends on what counts as good accuracy: {some}, and {other} tolerance."
    if all(found.keys() == {Side.ABOVE} for found in sides.values()):
        return f"As measured, every network levelled off after {_TEN_W} samples."
    return "The measurements leave it open."


def _side(curve: Curve) -> Side:
    return curve.side(curve.knees[0], RULE * curve.parameters)


def _row(name: str, curve: Curve) -> tuple[str, ...]:
    knee = curve.knees[0]
    marks = ("*" if knee.edge else "") + ("†" if knee.is_settled is False else "")
    low, high = curve.knee_range(knee)
    accuracy, rule = f"{curve.points[-1].test_accuracy:.1%}", f"{RULE * curve.parameters:,}"
    return f"{name} ({accuracy})", rule, f"{marks}{low:,}–{high:,}", _LEVELLED_OFF[_side(curve)]


def _marks(curves: Sequence[Curve]) -> Iterator[str]:
    if any(curve.knees[0].edge for curve in curves):
        yield "A knee marked * is at the edge of the sizes tried."
    if any(curve.knees[0].is_settled is False for curve in curves):
        yield "One marked † moves with twice the training."
    if any(_side(curve) is Side.OUT_OF_RANGE for curve in curves):
        yield f"Where {_TEN_W} is outside the sizes tried, the two are not compared."


def _trends(sweeps: Sequence[SweepResult]) -> Iterator[str]:
    for amount in ("fewer", "more"):
        if data := dict.fromkeys(sweep.sweep.data.described for sweep in sweeps if _trend(sweep) == amount):
            yield f"On {joined(list(data))}, larger networks needed {amount} samples for a fixed accuracy."


def _trend(sweep: SweepResult) -> str | None:
    """The data's size caps a knee, but not this. It is said only if it holds for every accuracy."""
    ends = [end for slope in _on_parameters(sweep) for end in slope.interval or (0, 0)]
    if not ends or min(ends) <= 0 <= max(ends):
        return None
    return "fewer" if ends[0] < 0 else "more"


def _on_parameters(sweep: SweepResult) -> list[NeedSlope]:
    return [slope for slope in sweep.need_slopes if slope.against == "parameters"]


def _details(sweeps: Sequence[SweepResult]) -> Iterator[str]:
    yield (
        f"A knee's range takes in its {CONFIDENCE:.0%} interval over the seeds, any longer training, and the "
        f"sizes down to the next one tried. It is before or after {_TEN_W} only if its whole range is."
    )
    if slopes := [_slope(sweep) for sweep in sweeps if sweep.slopes]:
        yield f"The slope of log knee on log W, which the rule says is 1, is {'; '.join(slopes)}."
    if needs := [_need_slope(sweep) for sweep in sweeps if _on_parameters(sweep)]:
        yield f"For the samples that reach a fixed accuracy, the slope is {'; '.join(needs)}."
    settled = [knee.is_settled for sweep in sweeps for curve in sweep.curves for knee in curve.knees]
    if False in settled:
        yield f"Twice the training moves {count(settled.count(False), 'knee')} outside the seeds' interval."
    elif True in settled:
        which = "knee that was trained to convergence" if None in settled else "knee"
        yield f"Twice the training moves no {which} outside its interval."


def _sides(curves: Sequence[Curve], counting: str) -> dict[float, Counter[Side]]:
    """For each tolerance, how many knees lie on each side of the rule's number of samples."""
    sides: dict[float, Counter[Side]] = {}
    for curve in curves:
        if samples := curve.rules[counting]:
            for knee in curve.knees:
                sides.setdefault(knee.tolerance, Counter())[curve.side(knee, samples)] += 1
    return dict(sorted(sides.items()))


def _counts(
    sides: dict[float, Counter[Side]], rule: str, tolerances: Iterable[float]
) -> Iterator[tuple[str, ...]]:
    """A row for each side of the rule that has a knee."""
    for side in Side:
        if any(found[side] for found in sides.values()):
            cells = {tolerance: f"{found[side]} of {found.total()}" for tolerance, found in sides.items()}
            yield (f"{side} {rule}", *(cells.get(tolerance, "") for tolerance in tolerances))


def _slope(sweep: SweepResult) -> str:
    slope = sweep.slopes[0]
    remarks = [f"at {points_text(slope.tolerance)}"]
    if slope.interval:
        remarks.append("{:.0%} interval {:.2f} to {:.2f}".format(CONFIDENCE, *slope.interval))
    if slope.at_edge:
        remarks.append("limited by a knee at the edge")
    return f"{slope.value:.2f} on {sweep.sweep.data.described} ({', '.join(remarks)})"


def _need_slope(sweep: SweepResult) -> str:
    """At the accuracy that the most networks reach, and the highest of those."""
    slope = max(_on_parameters(sweep), key=lambda each: (each.networks, each.accuracy))
    return f"{slope_cell(slope)} for {percent(slope.accuracy)} on {sweep.sweep.data.described}"
