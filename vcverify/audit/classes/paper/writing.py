"""Puts the definitions, the claims and the arguments together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vcverify.audit.classes.paper import claims, definitions, others
from vcverify.audit.classes.paper.arguments import GeneralForm, argument, general_form
from vcverify.audit.classes.paper.voice import Step, Voice
from vcverify.audit.classes.reasons import shown_dimensions, worth_telling
from vcverify.kernel.certificate import Certificate
from vcverify.kernel.classes.composite import Composite, Named
from vcverify.kernel.classes.formulas import FormulaClass
from vcverify.kernel.classes.general import GeneralClass
from vcverify.kernel.classes.networks import Network
from vcverify.kernel.classes.real import RealClass
from vcverify.kernel.classes.tables import Table
from vcverify.kernel.facts import LDIM, VC, Dimension, Relation
from vcverify.kernel.reading import Json
from vcverify.kernel.theorem import HypothesisClass, Knowledge, Theorem, prove
from vcverify.logic.terms import Variable
from vcverify.report.article import Article, Paragraph, Part, Plain, StatementWithProof
from vcverify.report.tex_names import Names
from vcverify.report.wording import joined
from vcverify.spec.titles import instance_title


def article(certificate: Certificate, file_name: str, seconds: float) -> Article:
    """`seconds` is for making each refutation shorter. A long bound raises `TooLongToRead`."""
    writer = _Writer(seconds)
    shown = shown_dimensions(certificate.dimensions)
    theorem = writer.statement(certificate.knowledge, shown, r"\mathcal{H}")
    title = instance_title(certificate.name, certificate.constants)
    remark: list[Part] = [
        "The machine check is that of vcverify's kernel, which accepted the certificate",
        Plain(file_name),
        "when this text was written. It covers every bound above. A program wrote the sentences from that "
        "certificate, and the kernel does not read them.",
    ]
    return Article(title, writer.lemmas, theorem, remark)


class _Writer:
    def __init__(self, seconds: float) -> None:
        self.seconds, self.names = seconds, Names()
        self.lemmas: list[StatementWithProof] = []
        self.named: list[tuple[GeneralClass, Json]] = []  # The classes of the lemmas, with their evidence.

    def lemma(self, other: Named, entry: Json) -> str:
        is_new = (other.family, entry) not in self.named
        if is_new:
            self.named.append((other.family, entry))
        symbol = rf"\mathcal{{G}}_{{{self.named.index((other.family, entry)) + 1}}}"
        if is_new:
            about = FormulaClass.from_json(entry["instance"]) if "instance" in entry else other.family
            form = (other.family, [value.value for value in other.values]) if "instance" in entry else None
            knowledge = Knowledge(about, [prove(about, evidence) for evidence in entry["evidence"]])
            self.lemmas.append(self.statement(knowledge, (VC,), symbol, form))
        return symbol

    def statement(
        self, knowledge: Knowledge, shown: Sequence[Dimension], symbol: str, form: GeneralForm | None = None
    ) -> StatementWithProof:
        """A class that has a general `form`, here or in its evidence, is defined by it: that is shorter."""
        family, told = knowledge.about, worth_telling(knowledge.theorems, knowledge)
        form = form or next(filter(None, map(general_form, told)), None)
        if form and not (isinstance(family, FormulaClass) and definitions.has_same_names(form[0], family)):
            form = None
        self.names.declare(_variables(form[0] if form else family))
        voice = Voice(family, self.names, symbol)
        setting, proof = list(self._setting(voice, form, told)), list[Part]()
        claimed = [(claims.of_theorem(voice, knowledge, theorem, shown), theorem) for theorem in told]
        for own, theorem in sorted(claimed, key=lambda pair: not pair[0].on_dimensions):
            lead = joined([f"${one}$" for one in own.on_dimensions or own.on_growth])
            if not lead and all(fact.relation is not Relation.NOT_SHATTERS for fact in theorem.facts):
                continue
            proof.append(Paragraph(f"The bound {lead}." if lead else "A set that is not shattered."))
            if (other := general_form(theorem)) and other != form:
                self.names.declare(_variables(other[0]))
                proof += ["The same class can be written as follows.", *self._setting(voice, other, [])]
            proof += argument(Step(voice, theorem, family, theorem.evidence, self.lemma, self.seconds))
        claim = [joined([f"${claims.bounds(voice, knowledge, one)}$" for one in shown]), "."]
        if growth := [f"${one}$" for own, _ in claimed for one in own.on_growth]:
            claim.append(rf"Also {joined(growth)}, where $\Pi$ is the growth function.")
        return StatementWithProof(
            setting, claim, [*proof, *_closing(voice, shown)] if proof else ["No dimension is negative."]
        )

    def _setting(self, voice: Voice, form: GeneralForm | None, told: list[Theorem]) -> Iterator[Part]:
        family = form[0] if form else voice.family
        if isinstance(family, GeneralClass):
            yield from definitions.for_values(voice, family, form[1] if form else None)
        if isinstance(family, Composite):
            named = [member for member in family.members if isinstance(member, Named)]
            entries = told[0].evidence["others"] if told else [{"evidence": []}] * len(named)
            pairs = zip(named, entries, strict=True)
            phrases = [others.phrase(voice, self.lemma(member, entry), member) for member, entry in pairs]
            yield from definitions.of_composite(voice, family, phrases)
        elif isinstance(family, Table):
            yield from definitions.of_table(voice, family)
        elif isinstance(family, Network):
            yield from definitions.of_network(voice, family)
        else:
            yield from definitions.of_formulas(voice, family)


def _variables(family: HypothesisClass) -> list[Variable]:
    if isinstance(family, GeneralClass):
        return [*family.variables, *(one.variable for one in (*family.inputs, *family.parameters))]
    if isinstance(family, RealClass):
        return [*family.inputs, *family.parameters, family.thresholded().inputs[-1]]
    return [*family.inputs, *family.parameters] if isinstance(family, FormulaClass) else []


def _closing(voice: Voice, shown: Sequence[Dimension]) -> Iterator[Part]:
    """How the bounds on one dimension carry over to another."""
    if len(shown) == 1:
        return
    yield Paragraph()
    if LDIM in shown:
        yield (
            f"For the rest, a shattered set gives a mistake tree of its size. A tree of depth ${voice.n}$ "
            f"needs ${voice.n}$ different points and $2^{{{voice.n}}}$ different hypotheses, and on a finite "
            "domain the Sauer-Shelah lemma limits those."
        )
    else:
        yield (
            "For the rest, points that are shattered with some margin are shattered with any smaller one, "
            "and in the sense of the pseudo-dimension."
        )
