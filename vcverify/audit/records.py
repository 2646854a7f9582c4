"""The record that the results of every kind of spec share, and its entry in `audit.json`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from vcverify.audit.observations import Observation
from vcverify.audit.trust import Reliance
from vcverify.audit.verdicts import ExitCode, exit_code_of
from vcverify.logic.verdicts import Verdict, overall
from vcverify.report.blocks import Block, Finding, Findings, Heading
from vcverify.report.cases import CiCase
from vcverify.report.statuses import Status
from vcverify.report.wording import sentence
from vcverify.runtime.store import digest
from vcverify.spec.errors import Place
from vcverify.spec.links import Link
from vcverify.spec.privacy import portable
from vcverify.spec.titles import instance_text, instance_title

if TYPE_CHECKING:
    from vcverify.sweep.data_log import DataUse

Range = tuple[int | float, int | float]


def as_argument(path: str | Path) -> str:
    """The short form of a path, which a command cannot take for an option."""
    short = os.path.normpath(path)
    if os.path.realpath(short) != os.path.realpath(path):  # `..` after a symbolic link.
        short = str(path)
    return f"./{short}" if short.startswith("-") else portable(short)


@dataclass(frozen=True, kw_only=True)
class Record:
    """The result of one spec, or of one instance of it. A kind gives `findings`; all else has a default."""

    name: str
    path: str
    expect: Verdict | None = None
    seconds: float = 0.0
    constants: dict[str, Any] = field(default_factory=dict)  # What sets it apart from the spec's others.
    caveat: str = ""  # One sentence that qualifies a proof.
    data_uses: tuple[DataUse, ...] = field(default=(), repr=False, compare=False)  # If it rests on training.

    # A measurement claims nothing. Its verdict says whether it is complete, and never shows as proved.
    is_measurement: ClassVar[bool] = False

    def findings(self) -> list[Finding]:
        raise NotImplementedError

    @property
    def verdict(self) -> Verdict:
        findings = self.findings()
        return overall(finding.verdict for finding in findings) if findings else Verdict.UNKNOWN

    @property
    def status(self) -> Status:
        return (
            Status.MEASURED
            if self.is_measurement and self.verdict is Verdict.PROVED
            else Status(self.verdict)
        )

    @property
    def exit_code(self) -> ExitCode:
        return exit_code_of(self.verdict, self.expect)

    @property
    def title(self) -> str:
        return instance_title(self.name, self.constants)

    @property
    def summary(self) -> str:
        """The verdict in words, with what the spec expected."""
        if self.expect is None:
            return str(self.verdict)
        if self.expect is self.verdict:
            return f"{self.verdict}, as expected"
        return f"{self.verdict}, but the spec expects {self.expect}"

    def to_json(self) -> dict[str, Any] | list[dict[str, Any]]:
        """Its line of `--json`, or several."""
        return {"name": self.name, "spec": self.path, "verdict": self.verdict.value}

    def ci_case(self) -> CiCase:
        findings, failures = self.findings(), []
        if self.exit_code is not ExitCode.PROVED:
            # A spec that expects a refutation can fail with every statement proved, or with no statement.
            place = findings[0].place if findings else Place(self.path)
            failures = [finding for finding in findings if finding.verdict is not Verdict.PROVED]
            failures = failures or [Finding(place, self.title, self.verdict, "")]
        return CiCase(
            self.title,
            self.path,
            self.verdict,
            self.summary,
            self.seconds,
            findings,
            failures,
            self.warnings(),
        )

    # What it rests on.

    def trusted(self) -> Iterable[Reliance]:
        return ()

    def assumed_theorems(self) -> list[str]:
        return []

    def warnings(self) -> list[str]:
        """For CI, even though the record passes."""
        return []

    # Its view.

    def heading(self) -> Heading:
        return Heading(self.title, self.summary)

    @property
    def scope(self) -> str:
        """What its heading leaves out, and must not be quoted without."""
        return ""

    def evidence(self) -> list[Block]:
        """What a page and a notebook show."""
        return [Findings(self.findings())]

    def printed(self) -> list[Block]:
        """What its own command prints."""
        return [self.heading(), *self.evidence()]

    def notebook_view(self) -> tuple[list[Block], frozenset[str]]:
        """The blocks, and the names that are the spec's own in their formulas."""
        return [self.heading(), *self.evidence()], frozenset()

    def _repr_html_(self) -> str:
        return RecordList([self])._repr_html_()

    # What an audit says of it. Formulas stand between backquotes.

    def bounds(self) -> dict[str, Range]:
        """Those that a later audit must not loosen: certified or guaranteed, never estimated."""
        return {}

    def observations(self) -> Iterable[Observation]:
        """What a complete measurement offers to an outline's `predicts`."""
        return ()

    def changes_in_general(self, before: tuple[str, str]) -> Iterable[tuple[str, bool]]:
        """How its bounds for every value differ from these formulas, and whether each change is a loss."""
        return [("the bounds for every value are gone", True)]

    def explanation(self) -> str:
        """The first reason for its status, in a sentence."""
        deciding = (finding for finding in self.findings() if finding.verdict is self.verdict)
        return next((sentence(f"`{finding.statement}`: {finding.detail}") for finding in deciding), "")

    def statements(self) -> list[str]:
        """The formulas that its entry on the page shows while it is closed."""
        return []

    @property
    def open_variables(self) -> list[str]:
        """The whole numbers for all of whose values a class's claims are made."""
        return []

    @property
    def remark(self) -> str:
        """A few words beside those formulas."""
        return ""

    @property
    def caption(self) -> str:
        """The line above its evidence."""
        return ""

    @property
    def headline_obstacle(self) -> str:
        """Why it leaves an outline's headline question open, even if it is proved."""
        return ""


AnyRecord = TypeVar("AnyRecord", bound=Record)


class RecordList(list[AnyRecord]):
    """Records that a notebook shows together."""

    def _repr_html_(self) -> str:
        from vcverify.report import html

        return html.notebook(record.notebook_view() for record in self)


@dataclass(frozen=True)
class Result:
    """What `audit.json` holds of a record. With a `problem`, `record` only says what went wrong."""

    record: Any
    status: Status
    instance: str = ""  # What sets it apart from the spec's other results, such as `d = 3`.
    claims: tuple[tuple[str, Status], ...] = ()
    bounds: dict[str, Range] = field(default_factory=dict)  # Certified or guaranteed, never estimated.
    recheck: str = ""
    files: dict[str, str] = field(default_factory=dict)  # The SHA-256 of each stored file that it rests on.
    problem: str = ""  # Why there is no verdict.
    searched: str = ""  # For an unknown class: the release and the time limit of the search that gave up.
    general: tuple[str, str] | None = None  # Only from a baseline: the bounds for every value, as formulas.
    stored: dict[Path, str] = field(default_factory=dict)  # As `files`, by their paths on this machine.
    links: tuple[Link, ...] = ()  # The other files that its spec was read from.

    @staticmethod
    def of(record: Record, recheck: str = "", files: Iterable[Path | None] = ()) -> Result:
        """`recheck` is the command that repeats it, and `files` are the stored ones that it rests on."""
        claims = () if record.is_measurement else tuple((f.statement, f.status) for f in record.findings())
        stored = {path: digest(path.read_bytes()) for path in files if path}
        hashes = {as_argument(path): sha256 for path, sha256 in stored.items()}
        instance = instance_text(record.constants)
        return Result(
            record, record.status, instance, claims, record.bounds(), recheck, hashes, stored=stored
        )

    def to_json(self) -> dict[str, Any]:
        lines = [] if self.problem else self.record.to_json()
        return {
            "instance": self.instance,
            "status": self.status.value,
            "claims": [{"claim": claim, "status": status.value} for claim, status in self.claims],
            "bounds": {
                name: {"lower": _number(lower), "upper": _number(upper)}
                for name, (lower, upper) in self.bounds.items()
            },
            "recheck": self.recheck,
            "files": self.files,
            "problem": self.problem,
            "searched": self.searched,
            "output": lines if isinstance(lines, list) else [lines],
        }


def _number(value: int | float) -> int | float | str:
    return "inf" if value == float("inf") else value
