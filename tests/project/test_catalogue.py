"""The bundled class specs get their verdicts, and the stored certificates still check."""

import json
import re
from pathlib import Path

import pytest
from helpers import run

import vcverify
from vcverify.audit.classes.certification import certify_document
from vcverify.audit.classes.kind import CLASS
from vcverify.audit.walk import documents
from vcverify.spec.document import Mapping
from vcverify.spec.paths import catalogue_folder, files_under

ROOT = Path(__file__).parents[2]
SPECS = {Path(s.source.path).stem: s for s in documents("catalogue:", CLASS) if isinstance(s, Mapping)}
ALL_STEMS = [path.stem for path in files_under(catalogue_folder())]
# Even their first instance takes several seconds.
SLOW = {"two-rectangles", "xor-of-halfplanes", "two-lines", "pentagons", "relu-net-2-2-1", "torus-squares"}
SLOW |= {"all-relu-net-on-the-line", "all-intersections-of-halfspaces", "all-stumps-at-most-four"}
SLOW |= {path.stem for path in files_under(catalogue_folder() / "frontier")}
SLOW |= {path.stem for path in files_under(catalogue_folder() / "textbooks")}
SLOW |= {"all-sparse-halfspaces", "all-sparse-halfspaces-by-index", "all-stumps-by-binary-codes"}
SLOW |= {"rotated-squares", "triangles-as-hulls", "all-conjunctions-from-one", "mnist-example", "segments"}
SLOW |= {"interval-or-ray", "lipschitz-lines", "threshold-net-2-2-1", "cubes-as-boxes", "outsides-of-boxes"}
LARGE_NETWORKS = ("digitnet-", "cifar10net-", "resnet-", "vit-", "cnn-")
SLOW |= {name for name in SPECS if name.startswith(LARGE_NETWORKS)}


def test_names_are_unique():
    assert len(set(ALL_STEMS)) == len(ALL_STEMS)


def test_a_printed_spec_is_the_file():
    assert run("catalogue", "balls").stdout == SPECS["balls"].source.text
    assert "Euclidean balls" in run("catalogue").stdout


@pytest.mark.parametrize("name", sorted(SPECS.keys() - SLOW))
def test_first_instance(name):
    result = next(certify_document(SPECS[name]))
    assert result.exit_code == 0, result.tried
    assert not result.tried


@pytest.mark.slow
@pytest.mark.parametrize("name", SPECS)
def test_every_instance(name, tmp_path):
    timeout = None if SPECS[name].has("timeout") else 600  # An open exercise would use all that it gets.
    for result in vcverify.certify(f"catalogue:{name}", out=tmp_path, timeout=timeout):
        assert result.exit_code == 0, result.tried
        if result.verdict != "unknown":  # An exercise that is expected to stay open.
            assert vcverify.check(result.certificate, spec=f"catalogue:{name}").verdict == result.verdict


STORED = sorted(
    [*(ROOT / "reports/certificates").glob("*.json"), *(ROOT / "tests/project/stored").glob("*.json")]
)


def marked(path):
    is_slow = path.stem.startswith((*LARGE_NETWORKS, "shifted-squares-q=3", "shifted-squares-q=4"))
    return pytest.param(path, id=path.stem, marks=[pytest.mark.slow] if is_slow else [])


@pytest.mark.parametrize("path", list(map(marked, STORED)))
def test_stored_certificates_still_check(path):
    """A failure means that the kernel's encoding or the compiler has changed under released certificates."""
    name = re.sub(r"(-[^-=]+=.*)?-[0-9a-f]{8}$", "", path.stem)
    assert name in ALL_STEMS
    # One that another kind of spec wrote, such as a list of labellings, has no class spec to match.
    spec = f"catalogue:{name}" if name in SPECS else None
    result = vcverify.check(path, spec=spec, constants=json.loads(path.read_text())["set"] if spec else None)
    assert result.is_valid, result.reason
