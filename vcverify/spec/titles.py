"""What an instance of a spec is called."""

from __future__ import annotations

from collections.abc import Mapping


def instance_text(constants: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in constants.items())


def titled(name: str, instance: str) -> str:
    return f"{name} ({instance})" if instance else name


def instance_title(name: str, constants: Mapping[str, object]) -> str:
    """As in `Boxes (d = 3)`."""
    return titled(name, instance_text(constants))
