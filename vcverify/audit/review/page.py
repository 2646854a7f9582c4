"""The files of an audit: one page, a Markdown summary, the record as JSON, charts, and copies."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from vcverify.audit.files import remove, require_own, write_atomically
from vcverify.audit.kinds import KINDS
from vcverify.audit.review import words
from vcverify.audit.review.copies import FOLDER, require_own_copies, write_copies
from vcverify.audit.review.record import FORMAT, RECORD_FILE, ReportRow, Spec
from vcverify.audit.review.report import Report
from vcverify.audit.review.summary import summary
from vcverify.report import html
from vcverify.spec.errors import Place, SpecError

_MARKS = {
    RECORD_FILE: f'"{FORMAT}"',
    "summary.md": "[The page](index.html) has each statement",
    "index.html": '<p class="key">vcverify audit',
}
# A spec may have any name, and a browser would run one that is called `x.html`.
_LINKED_SUFFIXES = (".json", ".jsonl", ".yaml", ".yml", ".tex")


def require_own_report(out: Path, audited: Sequence[str] = ()) -> None:
    """Raises `SpecError` if writing a report here would replace somebody's file, or what is `audited`."""
    for path in audited:
        if Path(os.path.realpath(path)).is_relative_to(os.path.realpath(out / FOLDER)):
            message = "a report in this --out folder keeps its own copies here"
            raise SpecError(Place(path), message, "choose another --out")
    require_own_copies(out)
    charts = {kind.chart.file: kind.chart.title for kind in KINDS if kind.chart}
    for name, mark in (_MARKS | charts).items():
        require_own(out / name, mark)


def write_report(report: Report) -> Path:
    """Returns the page's path. The page goes last, since its pictures take the longest."""
    out = report.audit.out
    require_own_report(out)
    write_atomically(out / RECORD_FILE, [json.dumps(report.to_json(), indent=1), "\n"])
    write_atomically(out / "summary.md", [summary(report)])
    write_copies(out, report.sent.files, report.sent.folders)
    for kind in KINDS:
        records = [record for spec in report.audit.specs if spec.kind is kind for record in spec.records]
        if kind.chart and records and (drawing := kind.chart.draw(records, kind.chart.title)):
            write_atomically(out / kind.chart.file, [drawing, "\n"])
        elif kind.chart:
            remove(out / kind.chart.file)
    write_atomically(out / "index.html", _page(report))
    return out / "index.html"


def _page(report: Report) -> Iterator[str]:
    """In pieces, so that the pictures of a long audit are never all in memory."""
    rows = report.audit.rows
    # A spec's evidence is shown once: under the first row that it decides, or else the first to name it.
    homes = {spec: row for row in reversed(rows) for spec in row.related}
    homes |= {spec: row for row in reversed(rows) for spec in row.specs}
    numbers = {row: number for number, row in enumerate(rows, 1)}
    # Anchors are numbers too, since a user's text must not become an id.
    anchors: dict[Spec | ReportRow, str] = {spec: f"spec-{k}" for k, spec in enumerate(report.audit.specs, 1)}
    anchors |= {
        row: f"claim-{numbers[row]}" if row.says else f"{anchors[row.specs[0]]}-from-findings" for row in rows
    }
    return (
        html.templates(__package__)
        .get_template("page.html")
        .generate(
            words=words,
            no_names=frozenset(),
            report=report,
            audit=report.audit,
            sent=report.sent,
            homes=homes,
            numbers=numbers,
            anchors=anchors,
            visitors=_visitors(rows, homes),
            address=_address,
        )
    )


def _visitors(rows: list[ReportRow], homes: dict[Spec, ReportRow]) -> dict[Spec, list[ReportRow]]:
    """For each spec, the other rows that send a reader to its evidence."""
    visitors: dict[Spec, list[ReportRow]] = {spec: [] for spec in homes}
    for row in rows:
        for spec in dict.fromkeys((*row.specs, *row.related)):
            if homes[spec] is not row:
                visitors[spec].append(row)
    return visitors


def _address(place: Path) -> str:
    """It is empty for a file that gets no link."""
    return quote(os.fsencode(place.as_posix())) if place.suffix.lower() in _LINKED_SUFFIXES else ""
