"""Exports a spec's shattering query, or a certificate: as one text, or as the LRAT proofs in it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from vcverify.audit.checking import check
from vcverify.audit.classes.kind import CLASS
from vcverify.audit.classes.result import Check
from vcverify.audit.classes.stored import read_certificate
from vcverify.audit.files import require_own, write_atomically
from vcverify.audit.walk import one_document
from vcverify.export import proofs
from vcverify.export.formats import SUFFIXES, fitting_formats, query_text
from vcverify.export.text import DoesNotFit, Oversized, points
from vcverify.kernel import certificate as kernel
from vcverify.kernel.classes.formulas import FormulaClass
from vcverify.kernel.classes.general import GeneralClass
from vcverify.kernel.classes.real import RealClass
from vcverify.kernel.reading import array, field, text
from vcverify.logic.errors import TooLarge, deep_recursion
from vcverify.report import article_latex, article_markdown
from vcverify.report.article import Article
from vcverify.report.ownership import WRITTEN_BY
from vcverify.report.tex_terms import TooLongToRead
from vcverify.spec.classes import Instance, read_fixed_instances
from vcverify.spec.errors import Place, SpecError
from vcverify.spec.titles import instance_title

_CNF_MARK = "vcverify's kernel checked, and an LRAT checker"

_FORMULAS_ONLY = "export takes only classes given by formulas, with `inputs` and `predict` or `output`"


@dataclass(frozen=True)
class ProofFiles:
    cnf: Path
    lrat: Path
    conclusion: str


@dataclass(frozen=True)
class Request:
    certificate: kernel.Certificate  # The kernel has accepted it.
    path: Path
    seconds: float  # For each search that only makes the text shorter.


@dataclass(frozen=True)
class Written:
    text: str  # It holds `WRITTEN_BY`, so that a later export may replace it.
    remarks: Sequence[str] = ()  # For the user, such as what was left out.


@dataclass(frozen=True)
class TextFormat:
    suffixes: tuple[str, ...]
    write: Callable[[Request], Written]  # It may raise `SpecError`.


def _in_sentences(render: Callable[[Article], str], request: Request) -> Written:
    from vcverify.audit.classes.paper.writing import article  # It loads the solvers.

    try:
        with deep_recursion():
            return Written(render(article(request.certificate, request.path.name, request.seconds)))
    except (TooLongToRead, TooLarge):
        message = "a bound, or a size in the class, is too long a formula to print"
        raise SpecError(Place(str(request.path)), message, "`vcverify check` rechecks it") from None


def _in_lean(request: Request) -> Written:
    from vcverify.audit.classes.lean import lean_export  # It loads the solvers.

    place, hint = Place(str(request.path)), "`vcverify check` rechecks this certificate"
    try:
        export = lean_export(request.certificate, request.seconds)
    except DoesNotFit as reason:
        raise SpecError(place, f"nothing to export to Lean: {reason}", hint) from None
    if not export.bounds:
        reasons = " ".join(export.left_out) or "The certificate has no bound on vc."
        raise SpecError(place, f"nothing to export to Lean. {reasons}", hint)
    return Written(export.text(), [*export.proved, *export.left_out])


# The formats that write a certificate as one text. The command takes its choices from here.
TEXT_FORMATS = {
    "lean": TextFormat((".lean",), _in_lean),
    "latex": TextFormat((".tex",), partial(_in_sentences, article_latex.render)),
    "markdown": TextFormat((".md", ".markdown"), partial(_in_sentences, article_markdown.render)),
}
QUERY_FORMATS = tuple(dict.fromkeys(SUFFIXES.values()))


def export_text(path: Path, form: str, seconds: float) -> Written | Check:
    """The result of the check instead, unless the kernel accepts the certificate. Raises `SpecError`."""
    result = check(path)
    if not isinstance(result, Check):
        hint = "`vcverify check --latex FILE` writes a table of its steps"
        raise SpecError(Place(str(path)), "this is the certificate of a derivation, not of a class", hint)
    return TEXT_FORMATS[form].write(Request(result.verified, path, seconds)) if result.verified else result


def write_text(path: Path, pieces: Iterable[str]) -> None:
    """Raises `SpecError` if a file is there that no export wrote."""
    require_own(path, WRITTEN_BY)
    write_atomically(path, pieces)


def is_certificate(path: str) -> bool:
    """By its suffix, or else by how it starts."""
    if not Path(path).is_file() or Path(path).suffix.lower() == ".json":
        return Path(path).suffix.lower() == ".json"
    try:
        with open(path, "rb") as file:
            start = file.read(100).lstrip()
    except OSError:
        return False
    return start.startswith(b"{") and f'"{kernel.FORMAT}"'.encode() in start


def format_of(out: Path | None) -> str | None:
    texts = {suffix: name for name, form in TEXT_FORMATS.items() for suffix in form.suffixes}
    return (SUFFIXES | texts).get(out.suffix.lower()) if out else None


def export_query(
    spec: str | Path, n: int, form: str, constants: dict[str, str] | None = None
) -> Iterator[str]:
    """The text of the query for n points, in pieces. Raises `SpecError` before there is any."""
    instance = _only(read_fixed_instances(one_document(spec, CLASS), constants))
    family, place = instance.family, instance.places.get("predict", instance.place)
    title = instance_title(instance.header.name, instance.constants)
    if isinstance(family, RealClass):  # The query is then about pdim.
        family, title = family.thresholded(), f"{title}, with a threshold as the last input"
    if not isinstance(family, FormulaClass):
        raise SpecError(place, _FORMULAS_ONLY, "`vcverify certify` takes a table, a graph or a network")
    try:
        return query_text(family, n, form, title)
    except DoesNotFit as reason:
        fitting = ", ".join(other for other in fitting_formats(family) if other != form)
        hint = f"the formats that fit are: {fitting}" if fitting else "no format fits; try `vcverify certify`"
        raise SpecError(place, f"the class does not fit the {form} format: {reason}", hint) from None
    except Oversized as reason:
        hint = "ask for fewer points or a smaller instance; `vcverify certify` needs far fewer labellings"
        raise SpecError(place, f"the {form} query for {points(n)} is too large: {reason}", hint) from None


def _only(instances: list[Instance]) -> Instance:
    first, *others = instances
    if not others:
        return first
    varying = [
        name for name, value in first.constants.items() if any(i.constants[name] != value for i in others)
    ]
    if not varying:
        return first
    example = " ".join(f"--set {name}={str(first.constants[name]).replace(' ', '')}" for name in varying)
    raise SpecError(
        first.places.get("constants", first.place),
        f"the spec has {len(instances)} instances, and a query is about one",
        f"choose it, as in {example}",
    )


def export_proofs(certificate: Path, folder: Path) -> Iterator[ProofFiles]:
    """Writes a CNF and an LRAT file for each refutation. Raises `SpecError`, or `Rejected`."""
    record = kernel.parse(read_certificate(certificate))
    family, name = kernel.class_of(record), text(field(record, "name"), "`name`")
    if isinstance(family, GeneralClass):
        hint = "`vcverify check` rechecks it; for a query about one size, export the spec with --set"
        raise SpecError(
            Place(str(certificate)), "nothing to export: a proof for every value has no LRAT part", hint
        )
    if not isinstance(family, FormulaClass | RealClass):
        raise SpecError(Place(str(certificate)), _FORMULAS_ONLY, "`vcverify check` rechecks this certificate")
    refutations = list(filter(proofs.has_proof, array(field(record, "evidence"), "`evidence`")))
    if not refutations:
        hint = (
            "only the refutation, signs and radon rules store one; `vcverify check` rechecks the other rules"
        )
        raise SpecError(Place(str(certificate)), "nothing to export: the certificate has no LRAT proof", hint)
    for number, evidence in enumerate(refutations, 1):
        cnf, lrat = (folder / f"{certificate.stem}-{number}.{suffix}" for suffix in ("cnf", "lrat"))
        clauses = proofs.cnf_text(family, evidence, name)
        require_own(cnf, WRITTEN_BY, _CNF_MARK)
        if not cnf.exists():  # LRAT has no comments, so it is known by the CNF beside it.
            require_own(lrat)
        write_atomically(lrat, proofs.lrat_text(evidence))
        write_atomically(cnf, clauses)
        yield ProofFiles(cnf, lrat, proofs.conclusion(evidence))
