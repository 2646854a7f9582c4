"""An audit in short: as Markdown for a pull request, and in the terminal."""

from __future__ import annotations

from collections.abc import Iterator

from vcverify.audit.records import Result
from vcverify.audit.review import words
from vcverify.audit.review.record import ReportRow, Spec
from vcverify.audit.review.report import Report
from vcverify.report import markdown
from vcverify.report.blocks import Block, Code, Heading, Item, Items, Text
from vcverify.report.messages import printable
from vcverify.report.statuses import MARKS, Status
from vcverify.report.terminal import coloured
from vcverify.spec.privacy import portable
from vcverify.spec.titles import titled


def summary(report: Report) -> str:
    return (
        f"{markdown.render(_blocks(report))}\n"
        "[The page](index.html) has each statement with its evidence, and all that was trusted. "
        f"It was made on {report.date} with vcverify {report.versions['vcverify']}, "
        f"by {markdown.code(report.command)}.\n\n{markdown.render(_rechecking(report))}"
    )


def _rechecking(report: Report) -> Iterator[Block]:
    yield Text(words.installing(report.versions["vcverify"]))
    if report.sent.command:
        yield from (Text("Then this rechecks the report, from its folder:"), Code([report.sent.command], ""))
    if report.sent.withheld:
        yield Text(words.withheld(report.sent.withheld))


def _blocks(report: Report) -> Iterator[Block]:
    audit = report.audit
    yield Heading(audit.name)
    if audit.interrupted:
        yield Text(" What it did not reach is listed as unknown.", lead="The audit was interrupted.")
    yield from map(Text, (words.opening(audit), audit.source, audit.note))
    for row, answer in report.answers.items():
        yield Heading(row.headline, level=2)
        yield Text(" " + " ".join(answer.sentences), lead=answer.short)
        if answer.table:
            yield answer.block
        yield from (Text(row.note), Text(" ".join(answer.details)))
    if comparison := report.comparison:
        yield from (Heading("Changes", level=2), Text(words.changes_opening(comparison)))
        yield Items(
            [Item(f" {c.title}: {c.change}", "Lost:" if c.is_loss else "") for c in comparison.changes]
        )
    for status, (label, sign, meaning) in MARKS.items():
        if rows := audit.with_status(status):
            yield from (Heading(f"{sign} {label} ({len(rows):,})", level=2), Text(meaning))
            yield Items([_item(row, report) for row in rows])
    if aside := words.failing_aside(audit):
        yield Heading("Other specs that fail the audit", level=2)
        yield Items([Item(f"{spec.name}: {spec.status} {words.expectation(spec)}") for spec in aside])
    yield Heading("Evidence", level=2)


def _item(row: ReportRow, report: Report) -> Item:
    text, agreement = report.audit.section_of(row).text, report.agreements.get(row)
    fit = f"{agreement.fit.capitalize()}." if agreement else ""
    related = "; ".join(f"{spec.name} ({spec.status})" for spec in row.related)
    remarks = (
        fit,
        words.finding(row, agreement),
        row.note,
        related and f"Related: {related}.",
        row.says and f"From: {text}.",
    )
    return Item(" — ".join(filter(None, [row.title, " ".join(filter(None, remarks))])))


def result_text(spec: Spec, result: Result) -> str:
    """The terminal's line for a result, as it comes."""
    title = titled(spec.name, result.instance)
    reason = "" if result.status is Status.PROVED else words.reason(result)
    reason = f"{reason} {result.record.caveat}".strip()
    lines = [title, f"{'':10}{spec.label}: {reason}"] if reason else [title]
    status = coloured(f"{result.status:<9}", result.status)
    return f"{status} " + "\n".join(printable(portable(line)) for line in lines)


def closing_text(report: Report) -> str:
    return "\n".join(printable(portable(line)) for line in _closing(report))


def _closing(report: Report) -> Iterator[str]:
    yield ""
    yield words.opening(report.audit)
    yield from (f"{row.headline} {answer.short}" for row, answer in report.answers.items())
    if report.comparison:
        yield words.changes_opening(report.comparison)
        for change in report.comparison.changes:
            yield f"  {'LOST' if change.is_loss else 'changed':<8}{change.title}: {change.change}"
