"""`vcverify sweep`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from vcverify.cli.console import echo
from vcverify.cli.options import SchedulerOption, TimeoutOption
from vcverify.cli.output import JsonFlag, emit
from vcverify.cli.paper import FigureFormatOption, FiguresOption, LatexOption, paper_files
from vcverify.report.messages import printable
from vcverify.report.progress import Progress
from vcverify.runtime.store import RESULTS


def sweep(
    paths: Annotated[list[str], typer.Argument(metavar="FILE...", help="Sweep files, or catalogue:NAME.")],
    data: Annotated[
        Path | None, typer.Option("--data", metavar="DIR", help="The folder that holds the data set.")
    ] = None,
    out: Annotated[
        Path, typer.Option("--out", metavar="DIR", help="The folder for runs, results and certificates.")
    ] = RESULTS,
    accuracy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="97%", help="Also give the samples that this test accuracy needs. It may be repeated."
        ),
    ] = None,
    timeout: TimeoutOption = None,
    scheduler: SchedulerOption = None,
    latex: LatexOption = None,
    figures: FiguresOption = None,
    figure_format: FigureFormatOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure learning curves, and test 10 samples for each parameter."""
    from vcverify.audit.records import Record
    from vcverify.audit.sweeps.kind import SWEEP
    from vcverify.audit.sweeps.result import SweepResult
    from vcverify.audit.sweeps.run import SweepOptions, run_sweep
    from vcverify.audit.sweeps.saving import save_sweep, sweep_files
    from vcverify.audit.walk import walk
    from vcverify.report.blocks import Text

    progress = Progress()
    options = SweepOptions(
        out,
        train=True,
        check_data=True,
        data=data,
        accuracies=tuple(map(_accuracy, accuracy or ())),
        timeout=timeout,
        scheduler=scheduler,
        progress=progress.show,
    )

    def run(document: Any) -> Iterator[Record]:
        files = sweep_files(out, document.source.path)
        files.require_own()
        result = run_sweep(document, options)
        progress.clear()
        if result.curves if isinstance(result, SweepResult) else result.lines:
            echo(printable(save_sweep(result, files)), err=True)
        yield result

    emit(
        walk(paths, SWEEP, run),
        as_json,
        progress=progress,
        view=lambda result: [*result.printed(), Text("")],
        paper=paper_files(latex, figures, figure_format),
    )


def _accuracy(text: str) -> float:
    from vcverify.spec.document import Scalar, Source
    from vcverify.spec.errors import SpecError
    from vcverify.spec.numbers import read_fraction

    try:
        return read_fraction(Scalar(Source("", text), 0, text), "an accuracy")
    except SpecError as error:
        raise typer.BadParameter(f"{error.message}; write 0.97 or 97%", param_hint="--accuracy") from None
