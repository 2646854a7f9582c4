"""Which version of its data a spec is about, so that stored results are found with no torch.

Each training adds a line: the stamp of the files, and the fingerprint of what was read from them.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from vcverify.kernel.networks.shapes import Shape
from vcverify.runtime.store import append_lines, digest, find, read_lines
from vcverify.spec.data import DataSource
from vcverify.spec.privacy import CATALOGUE
from vcverify.sweep.store import DataSummary

FORMAT = "vcverify-data"
VERSION = 1
READER = 2  # It goes up whenever the same files come to be read as other numbers, or to be refused.


@dataclass(frozen=True)
class _LogLine:
    """The oldest lines lack the fields that have a default."""

    name: str
    fingerprint: str
    training_images: int
    test_images: int
    stamp: str = ""
    reader: int | None = None
    shape: tuple[int, ...] = ()
    spec: str | None = None


class DataVersion(NamedTuple):
    summary: DataSummary
    is_checked: bool  # False if the files are not here, and their reader may have taken them for blank.


class DataUse(NamedTuple):
    """The version of the data that a record is about. It has no summary if nothing is stored."""

    log: DataLog
    summary: DataSummary | None


def spec_tag(spec: str, out: Path) -> str:
    """Tells apart two files of one name, and gives away no folder. It lasts when both are moved together."""
    path = Path(spec).resolve()
    start = CATALOGUE if path.is_relative_to(CATALOGUE) else out.resolve()
    return _tag(os.path.relpath(path, start) if path.anchor == start.anchor else path)


def _tag(way: str | Path) -> str:
    return digest(os.fsencode(Path(way).as_posix()))[:16]


@dataclass(frozen=True)
class DataLog:
    source: DataSource
    shape: Shape  # The input that images are scaled to.
    name: str  # Of the spec. Two specs may each have a `data.npz` of their own.
    spec: str  # Its path.
    section: str  # "sweeps" or "bounds".
    folders: tuple[Path, ...]  # Lines are added under the first.

    @property
    def file(self) -> str:
        return f"{self.section}/runs/data.jsonl"

    def note(self, stamp: str, summary: DataSummary) -> None:
        """`stamp` must be taken before the data is read, since the files may change meanwhile."""
        out = self.folders[0]
        line = _LogLine(
            **asdict(summary), stamp=stamp, reader=READER, shape=self.shape, spec=spec_tag(self.spec, out)
        )
        if line != next((old for old in self._lines(out) if old.spec == line.spec), None):
            append_lines(out / self.file, [self._key(self.source.stored_path) | asdict(line)])

    def line_for_copy(self, summary: DataSummary, spec: Path, folder: Path) -> dict[str, Any]:
        """With this line in a log under `folder`, a copy of the spec finds its results without the data."""
        tag = _tag(os.path.relpath(spec, folder))
        line = _LogLine(**asdict(summary), reader=READER, shape=self.shape, spec=tag)
        return self._key(self.source.stored_path) | asdict(line)

    def current(self, data: Path | None) -> DataVersion | None:
        """The data as it is now if it is here, else as it was read last. `data` is the value of `--data`."""
        stamp = self.source.stamp(data)
        if not stamp:
            return self._last()
        for folder in self.folders:
            for line in self._lines(folder):
                if (line.stamp, line.reader, line.shape) == (stamp, READER, self.shape):
                    return self._version(line)
        if not self.source.path and find_spec("torchvision") is None:
            return self._last(unless_stamped=True)
        from vcverify.sweep.examples import read_examples

        examples = read_examples(self.source, data, self.shape)
        sizes = len(examples.splits.train_labels), len(examples.splits.test_labels)
        return DataVersion(DataSummary(self.source.name, examples.fingerprint, *sizes), is_checked=True)

    def is_about(self, line: dict[str, Any], summary: DataSummary) -> bool:
        """Whether a line of the file is about this version of the data."""
        is_own = any(self._key(path).items() <= line.items() for path in self.source.stored_paths)
        return is_own and line.get("fingerprint") == summary.fingerprint

    def is_empty(self) -> bool:
        return not any(line for folder in self.folders for line in self._lines(folder))

    def _last(self, unless_stamped: bool = False) -> DataVersion | None:
        for folder in self.folders:
            lines = [line for line in self._lines(folder) if not (unless_stamped and line.stamp)]
            tag = spec_tag(self.spec, folder)
            own = [line for line in lines if line.spec == tag]
            # The file may have been moved. But of several with this name, it could be any.
            if not own and (not self.source.path or len({line.spec for line in lines}) == 1):
                own = lines
            if own:
                return self._version(own[0])
        return None

    def _key(self, path: str) -> dict[str, Any]:
        source = [self.source.kind, path, self.name if self.source.path else "", *self.source.reading]
        return {"format": FORMAT, "version": VERSION, "source": source}

    def _lines(self, folder: Path) -> Iterator[_LogLine]:
        """The newest comes first."""
        for file in find([folder], self.file):
            for path in self.source.stored_paths:
                yield from reversed(list(read_lines(file, self._key(path), _LogLine)))

    def _version(self, line: _LogLine) -> DataVersion:
        summary = DataSummary(self.source.name, line.fingerprint, line.training_images, line.test_images)
        return DataVersion(summary, is_checked=line.reader is not None or not self.source.path)
