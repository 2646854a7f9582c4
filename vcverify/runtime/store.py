"""Results on disk: how they are named, found, written and read back, whatever they are about.

A damaged result is passed over like a missing one, so it costs only the time to make it again.
"""

from __future__ import annotations

import glob
import hashlib
import json
import mmap
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from vcverify.runtime.errors import Unavailable

Record = TypeVar("Record")

RESULTS = Path("results")  # Where `sweep` and `bound` write by default. Every audit looks there.


def digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def json_digest(content: dict[str, Any]) -> str:
    return digest(json.dumps(content, sort_keys=True))


def find(folders: Iterable[Path], pattern: str) -> list[Path]:
    """The files that match, folder by folder. Callers put first the folder that they write to."""
    paths = (folder / name for folder in folders for name in sorted(glob.glob(pattern, root_dir=folder)))
    return [path for path in dict.fromkeys(paths) if os.path.isfile(path)]


def write_atomically(path: Path, pieces: Iterable[str] | bytes) -> None:
    """A reader, or a crash, sees the old file or the new one, never a part."""
    temporary = path.parent / f".{secrets.token_hex(8)}.tmp"
    with _trying_to("write", path, "choose another place"):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("xb") as file:
                file.writelines([pieces] if isinstance(pieces, bytes) else map(str.encode, pieces))
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def append_lines(path: Path, lines: Iterable[dict[str, Any]]) -> None:
    """Adds lines of JSON in one write, so that two processes can share a file."""
    text = "".join(json.dumps(line) + "\n" for line in lines)
    with _trying_to("write", path, "choose another place with --out"):
        path.parent.mkdir(parents=True, exist_ok=True)
        is_cut = path.exists() and path.read_bytes()[-1:] not in (b"", b"\n")
        with path.open("ab", buffering=0) as file:
            file.write((f"\n{text}" if is_cut else text).encode())
            os.fsync(file.fileno())


def remove(path: Path) -> None:
    with _trying_to("remove", path, "choose another place with --out"):
        path.unlink(missing_ok=True)


def require_own(path: Path, *marks: str) -> None:
    """Refuses a place for output that holds a file which vcverify did not write."""
    if os.path.lexists(path) and not is_own(path, *marks):
        message = "vcverify did not write this file, and will not replace it"
        raise Unavailable(str(path), message, "choose another place for the output, or move the file")


def is_own(path: Path, *marks: str) -> bool:
    """A file is vcverify's own if it holds one of the marks. An empty one holds nothing to lose."""
    if os.path.islink(path) or not os.path.isfile(path):
        return False
    with suppress(OSError), path.open("rb") as file:
        if path.stat().st_size == 0:
            return True
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return any(content.find(mark.encode()) >= 0 for mark in marks)
    return False


def read_bytes(path: Path) -> bytes:
    with _trying_to("read", path, "check it"):
        return path.read_bytes()


def read_lines(path: Path, key: dict[str, Any], kind: type[Record]) -> Iterator[Record]:
    """The lines of JSON that have the values in `key`, as records. A kill may have cut one short."""
    for text in read_bytes(path).splitlines():
        line = json_object(text)
        if key.items() <= line.items():
            with suppress(ValueError):
                yield as_record(line, kind)


def json_object(text: bytes) -> dict[str, Any]:
    """The JSON object in the text, or an empty one if the text is anything else."""
    try:
        content = json.loads(text)  # Unlike msgspec, it reads the NaN and Infinity that `json.dumps` writes.
    except (ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}


def as_record(content: object, kind: type[Record]) -> Record:
    """Reads JSON as the dataclass `kind`. Raises `ValueError`, which names the field that does not fit."""
    import msgspec  # Late, since most commands read no record.

    try:
        return msgspec.convert(content, kind)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None


@contextmanager
def _trying_to(action: str, path: Path, hint: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(str(path), f"cannot {action} the file: {error.strerror}", hint) from None
