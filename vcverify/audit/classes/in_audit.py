"""Certifies a class spec in an audit, which repeats no search: not another spec's, nor one that gave up."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version

from vcverify.audit.classes import advice, certification
from vcverify.audit.classes.result import Certification
from vcverify.audit.kind import AuditContext, Settings, command
from vcverify.audit.records import Record, Result, as_argument
from vcverify.kernel.theorem import Theorem
from vcverify.logic.verdicts import Verdict
from vcverify.report.statuses import Status
from vcverify.spec.classes import Instance
from vcverify.spec.document import Mapping
from vcverify.spec.titles import instance_text

_NOT_AGAIN = "no new search: nothing changed since the last audit gave up here"
_ENDED = ", with time to spare"


def options_from(settings: Settings) -> certification.Options:
    stored = settings.certificate_folders
    return certification.Options(
        timeout=settings.timeout, out=stored[0], stored=stored, progress=settings.progress
    )


def audit_instances(document: Mapping, context: AuditContext) -> Iterator[Result]:
    shared = [theorem for record in context.finished for theorem in _theorems(record)]
    options = replace(options_from(context.settings), shared=shared)
    last_time = {result.instance: result for result in context.last_time}
    start, instances = time.monotonic(), certification.read_in_time(document, options)
    if isinstance(instances, Certification):
        yield Result(instances, Status.UNKNOWN)
        return
    for instance in instances:
        search = f"vcverify {version('vcverify')}, for {options.seconds(instance.header):g} s"
        against = ["--spec", context.label, *_selection(instance, instances)]
        last, result = last_time.get(instance_text(instance.constants)), None
        if last and last.searched in (search, search + _ENDED):
            record = _as_last_time(instance, options, was_cut_off=last.searched == search)
            result = _result(record, against, search)
        # Other evidence than last time's, or none, means that the same search may end otherwise.
        if not (result and last and result.files == last.files):
            result = _result(certification.certify_instance(instance, options, start), against, search)
        yield result
        shared += _theorems(result.record)
        if result.record.interrupted:
            raise KeyboardInterrupt
        start = time.monotonic()


def _theorems(record: Record) -> list[Theorem]:
    return record.verified.theorems if isinstance(record, Certification) and record.verified else []


def _as_last_time(instance: Instance, options: certification.Options, *, was_cut_off: bool) -> Certification:
    record = certification.recheck_instance(instance, options)
    longer = [advice.longer_search(instance, options.seconds(instance.header))] if was_cut_off else []
    return replace(
        record, tried=(*record.tried, _NOT_AGAIN), advice=(*longer, *record.advice), was_cut_off=was_cut_off
    )


def _selection(instance: Instance, instances: list[Instance]) -> list[str]:
    """The options that make `check --spec` ask for this instance alone."""
    options = []
    for name, value in instance.constants.items():
        if any(other.constants[name] != value for other in instances):
            options += ["--set", f"{name}={value}".replace("'", "")]
    return options


def _result(record: Certification, against: list[str], search: str) -> Result:
    recheck = command("check", as_argument(record.certificate), *against) if record.certificate else ""
    gave_up = any(claim.verdict is Verdict.UNKNOWN for claim in record.claims) and not record.interrupted
    searched = search if record.was_cut_off else search + _ENDED
    return replace(Result.of(record, recheck, [record.certificate]), searched=searched if gave_up else "")
