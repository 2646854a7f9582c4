"""What a kind of spec declares, and what an audit gives it.

Every command loads all declarations. So their functions import what they need when they are called.
"""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from vcverify.audit.answers import HeadlineAnswer
from vcverify.audit.records import Record, Result, as_argument
from vcverify.runtime.store import RESULTS
from vcverify.spec.document import Mapping
from vcverify.spec.keys import Key


def command(*words: object) -> str:
    return shlex.join(["vcverify", *map(str, words)])


@dataclass(frozen=True)
class Settings:
    """The options of `vcverify audit`."""

    out: Path
    stored: tuple[Path, ...] = ()
    timeout: float | None = None
    train: bool = False
    data: Path | None = None
    allowed: tuple[Path, ...] = ()
    progress: Callable[[str], None] = lambda text: None

    @property
    def folders(self) -> tuple[Path, ...]:
        """Where stored results are looked for."""
        return tuple(dict.fromkeys((self.out, RESULTS, *self.stored)))

    @property
    def certificate_folders(self) -> tuple[Path, ...]:
        """New certificates go to the first."""
        return (*(folder / "certificates" for folder in self.folders), *self.stored)

    @property
    def timeout_option(self) -> tuple[str, ...]:
        return () if self.timeout is None else ("--timeout", f"{self.timeout:g}")

    def command(self, paths: list[str]) -> str:
        """What makes the same report again, from what is stored by then."""
        stored = [word for folder in self.stored for word in ("--stored", as_argument(folder))]
        allowed = [word for folder in self.allowed for word in ("--allow", as_argument(folder))]
        out = ["--out", as_argument(self.out)]
        return command("audit", *map(as_argument, paths), *out, *stored, *allowed, *self.timeout_option)


@dataclass(frozen=True)
class AuditContext:
    """What an audit tells a kind about one spec."""

    label: str  # The spec's path, as a command takes it.
    settings: Settings
    last_time: list[Result]  # What the last audit in the same folder got for this very text.
    finished: list[Record]  # The records of this audit so far.

    @property
    def recheck_from_stored(self) -> str:
        """The command for a kind whose own would need the data, where an audit needs only what is stored."""
        given = self.settings
        return replace(given, out=Path("recheck"), stored=(given.out, *given.stored)).command([self.label])


class Reader(NamedTuple):
    keys: dict[str, Key]  # The schema is made from them.
    read: Callable[[Mapping], object]  # Raises `SpecError` on bad input.


class AuditChart(NamedTuple):
    """A figure of all the kind's records together, in a file beside the page."""

    file: str
    title: str
    draw: Callable[[Sequence[Record], str], str]  # From records and the title to SVG, which may be empty.


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    command: str  # The one that takes such a spec.
    telling_keys: tuple[str, ...]  # A file with one of these may be of this kind.
    reader: Callable[[], Reader]
    audit: Callable[[Mapping, AuditContext], Iterable[Result]]
    # Without it, pytest reads the spec and skips it.
    test: Callable[[Mapping], Iterable[Record]] | None = None
    # With one of these, the spec's formulas say all, and stand in for its text.
    formula_keys: tuple[str, ...] = ()
    needs_one_core: Callable[[AuditContext], bool] = lambda context: False  # Such specs run side by side.
    runs_last: bool = False  # It builds on the records of other kinds, and its answer to a headline wins.
    answer: Callable[[Sequence[Record]], HeadlineAnswer | None] = lambda records: None
    unanswered: str = ""  # The answer to a headline while the spec is unknown.
    chart: AuditChart | None = None
