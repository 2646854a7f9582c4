"""A file or a cluster that cannot be used is bad input, which `runtime` has no word for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from vcverify.runtime import store
from vcverify.runtime.errors import Unavailable
from vcverify.spec.errors import Place, SpecError


@contextmanager
def as_bad_input() -> Iterator[None]:
    """Turns `Unavailable` into `SpecError`, in a `with` block or in the function that it decorates."""
    try:
        yield
    except Unavailable as error:
        raise SpecError(Place(error.subject, text=error.text), error.message, error.hint) from None


write_atomically = as_bad_input()(store.write_atomically)
remove = as_bad_input()(store.remove)
require_own = as_bad_input()(store.require_own)
