"""Declares the derivation."""

from __future__ import annotations

from collections.abc import Iterator

from vcverify.audit.derivations import derive_document
from vcverify.audit.kind import AuditContext, Kind, Reader, command
from vcverify.audit.records import Result, as_argument
from vcverify.logic.verdicts import Verdict
from vcverify.spec.document import Mapping


def _reader() -> Reader:
    from vcverify.derive.reading.reader import KEYS, read_derivation

    return Reader(KEYS, read_derivation)


def _audit(document: Mapping, context: AuditContext) -> Iterator[Result]:
    settings, spec = context.settings, as_argument(document.source.path)
    out, *stored = settings.certificate_folders
    for record in derive_document(document, settings.timeout, out, stored):
        recheck = command("derive", spec, *settings.timeout_option)
        # One formula of a paper is not all of that spec, and `check` cannot replay a solver's word.
        if record.certificate and not any(
            step.oracles or step.verdict is Verdict.UNKNOWN for step in record.steps
        ):
            against = () if spec.lower().endswith(".tex") else ("--spec", spec)
            recheck = command("check", as_argument(record.certificate), *against)
        yield Result.of(record, recheck, [record.certificate])


DERIVATION = Kind(
    name="derivation",
    command="derive",
    telling_keys=("steps",),
    reader=_reader,
    audit=_audit,
    test=derive_document,
    formula_keys=("steps",),
    needs_one_core=lambda context: True,
)
