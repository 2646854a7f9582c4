"""Checks derivation files, and returns a record of every step."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from vcverify.audit.derivations.result import DerivationResult, StepResult, step_results
from vcverify.audit.formulas import read_definition
from vcverify.logic.verdicts import Verdict
from vcverify.runtime.limits import DEFAULT_TIMEOUT
from vcverify.spec.document import Mapping, read_document
from vcverify.spec.header import read_header
from vcverify.spec.paths import resolve

_LEAST_READING_SECONDS = 0.75


def derive(
    path: str | Path, *, timeout: float | None = None, out: str | Path | None = None
) -> DerivationResult:
    """Checks the derivation in one file. Raises `SpecError` on bad input.

    `timeout` is wall time for the whole file. It overrides the file's own, and is 60 s if neither is given.
    With `out`, a certificate is written to that folder.
    """
    return next(derive_document(read_document(resolve(path)), timeout, None if out is None else Path(out)))


def derive_document(
    document: Mapping, timeout: float | None = None, out: Path | None = None, stored: Sequence[Path] = ()
) -> Iterator[DerivationResult]:
    """If `out` has no certificate for it yet, one is looked for in the `stored` folders."""
    from vcverify.derive.reading.reader import KEYS, is_read_in_time

    started = time.monotonic()
    header = read_header(document, document.fields(KEYS))
    seconds = timeout or header.timeout or DEFAULT_TIMEOUT
    reason, hint = "ran out of time while reading it", "raise `timeout`, or split the file"
    result = DerivationResult(
        name=header.name,
        path=document.source.path,
        expect=header.expect,
        steps=(StepResult(Verdict.UNKNOWN, reason, hint=hint, text="the whole file", place=document.place),),
        source=header.source,
        note=header.note,
        caveat="The assumptions were not read.",
    )
    # The file is read twice, so the trial has half of the time.
    if is_read_in_time(document, started + max(seconds / 2, _LEAST_READING_SECONDS)):
        result = _checked(result, document, started + seconds, out, stored)
    yield replace(result, seconds=time.monotonic() - started)


def _checked(
    blank: DerivationResult, document: Mapping, until: float, out: Path | None, stored: Sequence[Path]
) -> DerivationResult:
    from vcverify.audit.derivations.stored import CertificateFile
    from vcverify.derive.reading.reader import read_derivation

    derivation = read_derivation(document)

    from vcverify.derive import checker, constants  # After reading, so that bad input does not wait for z3.

    if derivation.constants:
        derivation, checked = constants.search(derivation, partial(read_derivation, document), until)
    file = None if out is None else CertificateFile(derivation, out)
    if not derivation.constants:
        checked = checker.check(derivation, until, file.evidence(until, stored) if file else ())
    elif file and file.path.exists() and not checked.is_proved:
        file = None  # What is stored may prove more.
    return replace(
        blank,
        steps=step_results(derivation, checked.outcomes),
        definition=read_definition(document),
        caveat=checked.caveat,
        chosen={name: str(value) for name, value in derivation.constants.items()},
        readings=tuple((each.text, each.reading) for each in derivation.assumptions if each.reading),
        certificate=file.saved(checked.evidence, checked.caveat) if file else None,
    )
