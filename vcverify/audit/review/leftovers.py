"""Moves what earlier audits left out of a report's folder, which is sent to other people.

A certificate holds its class, table and all, and a run may have taken hours. So each goes to the default
folder of results, where later audits find it.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from vcverify.audit.files import as_bad_input
from vcverify.audit.kind import Settings
from vcverify.audit.review.record import Audit
from vcverify.runtime import store

_WRITTEN_BY_AUDITS = ("certificates/*.json", "sweeps/runs/*.jsonl", "bounds/runs/*.json*")
_WRITTEN_BY_OTHER_COMMANDS = ("sweeps/*.json", "bounds/*.md")
_MARK = '"format": "vcverify'


@as_bad_input()
def move_leftovers(audit: Audit, settings: Settings) -> int:
    """Returns the number of files that were moved, whole or in part."""
    if _is_also_a_store(settings):
        return 0
    out, used = audit.out, {path.resolve() for _, result in audit.results for path in result.stored}
    moved = 0
    for path in (path for pattern in _WRITTEN_BY_AUDITS for path in store.find([out], pattern)):
        place = path.relative_to(out)
        is_linked = path.resolve() != out.resolve() / place
        if is_linked or path.resolve() in used or not store.is_own(path, _MARK):
            continue
        store.require_own(store.RESULTS / place, _MARK)
        if path.suffix == ".jsonl":
            moved += _move_lines(audit, place)
        else:
            _move_file(path, store.RESULTS / place)
            moved += 1
    return moved


def _is_also_a_store(settings: Settings) -> bool:
    """Whether the user keeps results in the report's folder, and so expects to find them there."""
    out, stores = os.path.realpath(settings.out), (store.RESULTS, *settings.stored)
    if any(Path(os.path.realpath(folder)).is_relative_to(out) for folder in stores):
        return True
    return any(store.find([settings.out], pattern) for pattern in _WRITTEN_BY_OTHER_COMMANDS)


def _move_file(path: Path, target: Path) -> None:
    content = store.read_bytes(path)
    if target.exists() and (old := store.read_bytes(target)) != content:
        store.write_atomically(target.parent / "earlier" / store.digest(old)[:8] / target.name, old)
    store.write_atomically(target, content)
    store.remove(path)


def _move_lines(audit: Audit, place: Path) -> bool:
    """Returns whether any moved. In a log of data, the lines about this audit's data stay."""
    uses = [use for spec in audit.specs for record in spec.records for use in record.data_uses]
    uses = [use for use in uses if use.log.file == place.as_posix()]
    path = audit.out / place
    staying: list[bytes] = []
    leaving: list[dict[str, Any]] = []
    for text in store.read_bytes(path).splitlines(keepends=True):
        line = store.json_object(text)
        if any(summary and log.is_about(line, summary) for log, summary in uses):
            staying.append(text)
        elif line:  # A kill may have cut one short.
            leaving.append(line)
    if leaving:
        store.append_lines(store.RESULTS / place, leaving)
    if staying:
        store.write_atomically(path, b"".join(staying))
    else:
        store.remove(path)
    return bool(leaving)
