"""Small helpers for sentences."""

from __future__ import annotations


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def joined(parts: list[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def cut_short(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}..."


def signs(bounds: str) -> str:
    return bounds.replace(" <= ", " ≤ ").replace(" >= ", " ≥ ").replace(" != ", " ≠ ").replace(" == ", " = ")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    """With a capital and a full stop. A path at its start keeps its letter case."""
    if text.split(" ", 1)[0].isalpha():
        text = capitalised(text)
    return text if text.endswith((".", "?", "…")) else f"{text}."
