"""The file of a derivation's certificate. A rerun rechecks it, and loses nothing that it decides."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Sequence
from pathlib import Path

from vcverify.audit.classes.stored import read_certificate
from vcverify.audit.files import require_own, write_atomically
from vcverify.derive.derivation import Derivation
from vcverify.kernel.certificate import LaterVersion, parse
from vcverify.kernel.derivations import certificate as kernel
from vcverify.kernel.derivations.certificate import DerivationCertificate, Evidence, Refutation
from vcverify.kernel.derivations.sequent import Sequent
from vcverify.kernel.derivations.tables import Writer
from vcverify.logic.errors import Rejected, require
from vcverify.runtime.limits import OutOfTime, stopping_at
from vcverify.runtime.store import digest, find


def require_fit(certificate: DerivationCertificate, derivation: Derivation) -> None:
    """What a derivation asks of its evidence, beyond what its statement tells the kernel."""
    require(certificate.statement == derivation.statement, "the certificate is for another derivation")
    for step, evidence in zip(derivation.steps, certificate.evidence, strict=True):
        require(
            not isinstance(evidence, Refutation) or (step.is_refutable and not derivation.constants),
            "a failure at one value does not show that no constant exists",
        )
    require(all(map(derivation.cites, certificate.citations)), "a proof cites what the spec does not")


class CertificateFile:
    """It is named after what the derivation says and cites, so no other's is ever replaced."""

    def __init__(self, derivation: Derivation, folder: Path) -> None:
        writer = Writer()
        stated = kernel.statement_json(derivation.statement, writer)
        cited = [
            step.method.citation
            for file in derivation.with_lemmas()
            for step in file.steps
            if step.method.citation
        ]
        stem = re.sub(r"[^\w.-]+", "-", Path(derivation.path).stem)[:100]
        self.derivation = derivation
        self.path = folder / f"{stem}-{digest(json.dumps([stated, writer.tables, cited]))[:8]}.json"
        self.is_kept = False  # Whether it may hold more than a new one would, and could not be read.
        require_own(self.path, f'"{kernel.FORMAT}"')

    def evidence(self, until: float, others: Sequence[Path] = ()) -> Sequence[Evidence]:
        """From this file, or else from the first of its name in the other folders."""
        found = find((self.path.parent, *others), self.path.name)
        if not found:
            return ()
        try:
            with stopping_at((time.monotonic() + until) / 2):
                stored = kernel.verify(parse(read_certificate(found[0]), {kernel.FORMAT: kernel.VERSION}))
            require_fit(stored, self.derivation)
        except (OutOfTime, LaterVersion):
            self.is_kept = found[0] == self.path
            return ()
        except Rejected:
            return ()
        # Anyone can write in a file that a solver said so.
        return [None if isinstance(each, Sequent) and each.oracles else each for each in stored.evidence]

    def saved(self, evidence: Sequence[Evidence], caveat: str) -> Path | None:
        """None if nothing was written."""
        if all(each is None for each in evidence) or (
            self.is_kept and any(each is None for each in evidence)
        ):
            return None
        derivation, sources = self.derivation, tuple(each.citation for each in self.derivation.assumptions)
        certificate = DerivationCertificate(
            derivation.header.name,
            derivation.statement,
            sources,
            tuple(evidence),
            caveat,
            derivation.constants,
        )
        write_atomically(self.path, [certificate.dumps()])
        return self.path
