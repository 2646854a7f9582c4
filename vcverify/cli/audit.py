"""`vcverify audit`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vcverify.audit.verdicts import BadInput, ExitCode, worst
from vcverify.cli.ci import CiReports
from vcverify.cli.console import echo
from vcverify.cli.options import TimeoutOption
from vcverify.cli.output import GithubFlag, JsonFlag, JunitOption, emit
from vcverify.cli.paper import FigureFormatOption, FiguresOption, LatexOption, paper_files
from vcverify.report.messages import printable
from vcverify.report.progress import Progress
from vcverify.report.wording import count
from vcverify.runtime.signals import uninterrupted
from vcverify.runtime.store import RESULTS
from vcverify.spec.errors import SpecError

if TYPE_CHECKING:
    from vcverify.audit.kind import Settings
    from vcverify.audit.paper_files import PaperFiles


def audit(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Specs of any kind, outlines, folders, or catalogue:NAME."),
    ],
    out: Annotated[
        Path, typer.Option("--out", metavar="DIR", help="The folder for the report and its certificates.")
    ] = Path("report"),
    stored: Annotated[
        list[Path] | None,
        typer.Option(
            "--stored",
            metavar="DIR",
            exists=True,
            file_okay=False,
            help="Also look here for certificates and measurements. It may be repeated.",
        ),
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="OLD.json", help="Show what changed, and fail if a proof or a bound is lost."),
    ] = None,
    train: Annotated[bool, typer.Option("--train", help="Train what has no stored result.")] = False,
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="The data sets, for --train.")] = None,
    allow: Annotated[
        list[Path] | None,
        typer.Option(
            "--allow",
            metavar="DIR",
            exists=True,
            file_okay=False,
            help="Let specs read files here too, which the report may then quote. It may be repeated.",
        ),
    ] = None,
    timeout: TimeoutOption = None,
    latex: LatexOption = None,
    figures: FiguresOption = None,
    figure_format: FigureFormatOption = None,
    as_json: JsonFlag = False,
    junit: JunitOption = None,
    github: GithubFlag = False,
) -> None:
    """Check specs of every kind, and write one report."""
    from vcverify.audit.kind import Settings
    from vcverify.audit.review.page import require_own_report
    from vcverify.spec.privacy import confined_to, folders_of, hiding_locations

    progress = Progress()
    settings = Settings(out, tuple(stored or ()), timeout, train, data, tuple(allow or ()), progress.show)
    readable: list[str | Path] = [*paths, *settings.allowed, *([data] if data else [])]
    ci = CiReports(junit, github, readable)
    paper = paper_files(latex, figures, figure_format)
    require_own_report(out, paths)
    named: list[str | Path] = [*readable, out, *settings.stored, *([baseline] if baseline else [])]
    with confined_to(folders_of(readable)), hiding_locations(named):
        raise typer.Exit(_audit(paths, settings, baseline, as_json, ci, progress, paper))


def _audit(
    paths: list[str],
    settings: Settings,
    earlier: Path | None,
    as_json: bool,
    ci: CiReports,
    progress: Progress,
    paper: PaperFiles | None,
) -> ExitCode:
    from vcverify.audit.outlines.predictions import bad_predictions
    from vcverify.audit.review.baseline import SinceBaseline, compare, read_baseline
    from vcverify.audit.review.gather import gather
    from vcverify.audit.review.leftovers import move_leftovers
    from vcverify.audit.review.page import write_report
    from vcverify.audit.review.report import Report
    from vcverify.audit.review.run import run
    from vcverify.audit.review.summary import closing_text, result_text

    try:
        baseline = read_baseline(earlier) if earlier else None
        audit, work = gather(paths, settings.out)
    except SpecError as error:
        # The JUnit file of an earlier run must not stay green.
        emit([BadInput(error)], as_json, ci)
    results = run(work, settings)

    def comparison() -> SinceBaseline | None:
        return compare(baseline, audit) if baseline else None

    def records() -> Iterator[Any]:
        yield from audit.passed_over
        for spec, result in results:
            progress.clear()
            if not as_json and not result.problem:
                echo(result_text(spec, result))
            yield result.record
        yield from bad_predictions(audit)
        yield from filter(None, [comparison()])

    try:
        with closing(results):
            emit(records(), as_json, ci, view=lambda record: [], paper=paper)
    except typer.Exit as ending:
        with uninterrupted():
            report = Report.of(audit, settings, paths, comparison())
            echo(closing_text(report), err=as_json)
            echo(f"Report: {printable(str(write_report(report)))}", err=as_json)
            if moved := move_leftovers(audit, settings):
                echo(f"Moved to {RESULTS}: {count(moved, 'file')} that this report does not use.", err=True)
        return worst([ExitCode(ending.exit_code), report.exit_code])
