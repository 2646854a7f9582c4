"""`vcverify bound`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from vcverify.cli.console import echo
from vcverify.cli.output import JsonFlag, emit
from vcverify.cli.paper import FigureFormatOption, FiguresOption, LatexOption, paper_files
from vcverify.report.messages import printable
from vcverify.report.progress import Progress
from vcverify.runtime.store import RESULTS


def bound(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A model file, a folder, or catalogue:NAME.")],
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder that holds the data.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for results.")] = RESULTS,
    latex: LatexOption = None,
    figures: FiguresOption = None,
    figure_format: FigureFormatOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Train classifiers, and bound their true error by margins, PAC-Bayes, compression and more."""
    from vcverify.audit.models.kind import MODEL
    from vcverify.audit.models.result import ModelBounds
    from vcverify.audit.models.run import trained_bounds
    from vcverify.audit.models.saving import model_files, save_model
    from vcverify.audit.walk import walk

    progress = Progress()

    def run(document: Any) -> Iterator[ModelBounds]:
        files = model_files(out, document.source.path)
        files.require_own()
        record = trained_bounds(document, out, data, progress=progress.show)
        progress.clear()
        if record.sample:
            echo(printable(save_model(record, files)), err=True)
        yield record

    emit(
        walk([file], MODEL, run), as_json, progress=progress, paper=paper_files(latex, figures, figure_format)
    )
