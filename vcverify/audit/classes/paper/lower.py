"""The arguments that exhibit labellings of a fixed class."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from vcverify.audit.classes.paper.voice import Step, counted
from vcverify.export.shattered import NoExactValues, shattered_set
from vcverify.kernel.classes.formulas import Vector
from vcverify.kernel.classes.tables import Table
from vcverify.kernel.facts import Relation
from vcverify.kernel.reading import rational
from vcverify.report.article import Display, Grid, Part, Plain
from vcverify.report.tex_terms import APART, TooLongToRead, number
from vcverify.report.wording import joined

_MAX_ROWS, _PAGE_ROWS, _PAGE_WIDTH = 64, 36, 104  # The width is in digits.
_MAX_SOLVED_POINTS = 4
_MAX_PARAMETERS = 40

_Rows = list[tuple[str, Vector]]


def _take(step: Step, points: Sequence[Vector]) -> list[Part]:
    return [f"Take the point{'s' if len(points) > 1 else ''}", *step.voice.points(points)]


def _grid(step: Step, rows: _Rows) -> Grid | None:
    """Side by side in as many columns as fit. None if it does not fit a page."""
    family, cells = step.family, list[list[str | Plain]]()
    if len(rows) > _MAX_ROWS or len(rows[0][1]) > _MAX_PARAMETERS:
        return None
    try:
        names = (
            ["hypothesis"]
            if isinstance(family, Table)
            else [f"${step.voice.name(v)}$" for v in family.parameters]
        )
        for labels, vector in sorted(rows, key=lambda row: row[0]):
            values = (
                [Plain(family.hypothesis_name(vector))]
                if isinstance(family, Table)
                else [f"${number(x)}$" for x in vector]
            )
            cells.append([labels, *values])
    except TooLongToRead:
        return None
    texts = [[cell.text if isinstance(cell, Plain) else cell.strip("$") for cell in row] for row in cells]
    width = sum(max(3, *map(len, column)) + 3 for column in zip(*texts, strict=True)) + 3
    fitting = [
        k
        for k in (1, 2, 4)
        if k * width <= _PAGE_WIDTH and len(cells) % k == 0 and (k == 1 or len(cells) >= 4 * k)
    ]
    if not fitting or (height := len(cells) // fitting[-1]) > _PAGE_ROWS:
        return None
    return Grid(
        ["labels", *names] * fitting[-1],
        [[c for row in cells[k::height] for c in row] for k in range(height)],
    )


def _listing(step: Step, points: Sequence[Vector], count: int, grid: Grid | None) -> Iterator[Part]:
    n = len(points)
    yield from _take(step, points)
    which = f"each of the ${number(count)}$" if count == 1 << n else f"${number(count)}$ different"
    which = "each label" if (n, count) == (1, 2) else f"{which} labellings"
    if grid:
        order = " The digits are the labels of the points, in order." if n > 1 else ""
        yield from (f"The table has a hypothesis for {which}, as substituting shows.{order}", grid)
    else:
        yield (
            f"The certificate lists a hypothesis for {which}. The machine check computes their labels "
            "exactly."
        )


def witness(step: Step) -> Iterator[Part]:
    family, hypotheses = step.family, step.evidence["hypotheses"]
    points, grid = list(map(family.point, step.evidence["points"])), None
    if len(hypotheses) <= _MAX_ROWS:
        vectors = map(family.hypothesis, hypotheses)
        grid = _grid(step, [(f"{family.labelling(points, v):0{len(points)}b}"[::-1], v) for v in vectors])
    yield from _listing(step, points, len(hypotheses), grid)


def labellings(step: Step) -> Iterator[Part]:
    yield from _take(step, list(map(step.family.point, step.evidence["points"])))
    count = counted(len(step.evidence["labellings"]), "labelling")
    yield f"The certificate lists {count} of them, and the machine check finds a hypothesis for each."
    if step.value(Relation.LABELLINGS_AT_MOST):
        yield "It also shows that these points get no other."


def _as_table(step: Step) -> list[Part]:
    """For a few points, a table is easier to check than the rule's own argument."""
    points = step.theorem.conclusion.points
    with suppress(NoExactValues):
        if len(points) <= _MAX_SOLVED_POINTS and (found := shattered_set(step.theorem)):
            every = product((0, 1), repeat=len(points))
            rows = [("".join(map(str, labels)), found.hypothesis(labels)) for labels in every]
            if grid := _grid(step, rows):
                return list(_listing(step, points, len(rows), grid))
    return []


def rank(step: Step) -> Iterator[Part]:
    yield from _as_table(step) or _by_gradients(step)


def _by_gradients(step: Step) -> Iterator[Part]:
    points = step.theorem.conclusion.points
    yield from _take(step, points)
    yield "All lie on the boundary of the hypothesis"
    yield from _hypothesis(step, step.family.hypothesis(step.evidence["hypothesis"]))
    yield "Near it, any condition on the parameters still holds, and"
    yield from open_map(step, len(points))


def open_map(step: Step, n: int) -> Iterator[Part]:
    f, i, p = step.voice.letter(r"F G \Phi"), step.voice.i, step.voice.p
    yield (
        f"the label of ${p}_{{{i}}}$ follows the sign of one smooth function ${f}_{{{i}}}$ of the real "
        f"parameters, which is $0$ there. The machine check computes the ${number(n)}$ gradients exactly, "
        f"and finds them linearly independent. So the map $({f}_{{{i}}})_{{{i}}}$ is open at that "
        "hypothesis, by the implicit function theorem, and it takes every pattern of strict signs nearby."
    )


def _hypothesis(step: Step, vector: Vector) -> list[Part]:
    with suppress(TooLongToRead):
        if len(vector) <= _MAX_PARAMETERS:
            pairs = zip(step.family.parameters, vector, strict=True)
            return [Display(APART.join(f"{step.voice.name(v)} = {number(x)}" for v, x in pairs) + ".")]
    return ["that the certificate gives."]


def corners(step: Step) -> Iterator[Part]:
    yield from _as_table(step) or _by_steps_from_a_centre(step)


def _by_steps_from_a_centre(step: Step) -> Iterator[Part]:
    yield from _take(step, step.theorem.conclusion.points)
    yield (
        "The certificate gives a centre in the space of parameters, and a step for each point. For a "
        "labelling, add the steps of the points with label $1$ to the centre, and subtract the others. The "
        "machine check shows, for all choices of signs at once, that this is a hypothesis, and that it gives "
        "that labelling with the margin."
    )


def period(step: Step) -> Iterator[Part]:
    voice, family, evidence = step.voice, step.family, step.evidence
    chosen = family.inputs[evidence["input"]], family.parameters[evidence["parameter"]]
    (x, w), i = map(voice.name, chosen), voice.i
    given = map(rational, (*evidence["point"], *evidence["hypothesis"]))
    values = dict(zip((*family.inputs, *family.parameters), given, strict=True))
    start, low = (number(values.pop(variable)) for variable in chosen)
    intervals = [tuple(map(rational, ends)) for ends in evidence["intervals"]]
    multiple, ratio = rational(evidence["period"]), number(evidence["K"])
    length = number(multiple, stacked=True)
    if evidence["times_pi"] is True:
        length = (length if multiple != 1 else "") + r"\pi"
    p, shortest = voice.letter("P T"), min(right - left for left, right in intervals)
    if values:
        yield f"Fix {joined([f'${voice.name(v)} = {number(value)}$' for v, value in values.items()])}."
    zero, one = (f"$[{number(left)}, {number(right)}]$" for left, right in intervals)
    yield (
        f"The label depends only on the product of ${x}$ and ${w}$, and has period ${p} = {length}$ in it. "
        f"It is $0$ throughout {zero} and $1$ throughout {one}, as interval arithmetic confirms. So for "
        f"${x} > 0$, any window of ${w}$ of length $2{p}/{_operand(x)}$ contains one of length "
        f"${_operand(number(shortest))}/{_operand(x)}$ on which ${x}$ has whichever label we want. As "
        rf"${ratio} \cdot {number(shortest)} \ge 2{p}$, that one is long enough for the point ${ratio}\,{x}$."
    )
    if evidence["window"] is None:
        yield (
            rf"Take any finitely many of the points ${x} = {start} \cdot {ratio}^{{-{i}}}$ for ${i} \ge 0$, "
            rf"and start from the window ${w} \ge {low}$."
        )
    else:
        end = number(rational(evidence["hypothesis"][evidence["parameter"]]) + rational(evidence["window"]))
        yield (
            rf"Take any finitely many of the points ${x} = {start} \cdot {ratio}^{{{i}}}$ for ${i} \ge 0$, "
            rf"and start from the window ${low} \le {w} \le {end}$, which is long enough for all of them."
        )
    yield (
        f"Narrow the window for each point in turn, from the least. Any ${w}$ in the last one gives the "
        "wanted labelling."
    )


def _operand(text: str) -> str:
    return f"({text})" if "/" in text else text


def tree(step: Step) -> Iterator[Part]:
    depth = step.evidence["depth"]
    yield (
        f"Let the children of ${step.voice.p}_{{{step.voice.i}}}$ be those numbered $2{step.voice.i}$, after "
        f"the label $0$, and $2{step.voice.i} + 1$, after the label $1$, among the points"
    )
    yield from step.voice.points(step.theorem.conclusion.points)
    yield (
        f"This is a mistake tree of depth ${depth}$: the certificate has a hypothesis for each of its "
        f"${number(1 << depth)}$ paths, and the machine check computes their labels. In particular, "
        "the root gets both labels."
    )
