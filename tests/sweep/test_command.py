"""`vcverify sweep` from end to end, and what is stored."""

import csv
import json
import math
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import run
from typer.testing import CliRunner

from vcverify.audit.sweeps import run as sweeps
from vcverify.audit.sweeps.run import SweepOptions, run_sweep
from vcverify.cli import app
from vcverify.report.terminal import render
from vcverify.spec.document import read_document
from vcverify.sweep import devices, groups, runner

STORED = Path(__file__).parent / "stored"
CERTIFIED = {}
SWEEP = """\
data: {npz: own.npz}
networks:
  - name: =Line
    network: {input: [2], layers: [linear: 1]}
sizes: [2, 20, all]
seeds: 2
steps: 30
optimiser: {name: adam, learning_rate: 0.1}
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x = np.random.default_rng(0).normal(size=(250, 2))
    np.savez("own.npz", x=x, y=x[:, 0] > x[:, 1])
    Path("own.yaml").write_text(SWEEP)
    return tmp_path


@pytest.fixture
def trained(monkeypatch):
    """The runs that get trained, as they come."""
    cells, run_group = [], runner.run_group

    def counted(group, *others):
        cells.extend(group.cells)
        return run_group(group, *others)

    monkeypatch.setattr(runner, "run_group", counted)
    return cells


def certify_once(instance, options):
    """Most tests are about the runs, so they share one certification of each network."""
    key = instance.family, options.out
    if key not in CERTIFIED:
        CERTIFIED[key] = sweeps.certify_network(instance, options)
    return CERTIFIED[key]


def sweep(path="own.yaml", **options):
    return run_sweep(read_document(Path(path)), SweepOptions(certify=certify_once, **options))


def test_the_command(folder):
    done = CliRunner().invoke(app, ["sweep", "own.yaml", "--json"])
    assert done.exit_code == 0, done.output
    line = json.loads(done.stdout)
    assert (line["name"], line["parameters"], line["lower"], line["upper"]) == ("=Line", 3, 3, 3)
    assert line["rule_of_thumb"] == {
        "parameters": 30,
        "convolution_parameters": None,
        "lower": 30,
        "upper": 30,
    }
    assert line["curve"][-1]["test_accuracy"] > 0.9
    with open("results/sweeps/own.csv") as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), rows[0]["network"]) == (6, "'=Line")
    means = {
        n: np.mean([float(r["test_accuracy"]) for r in rows if r["size"] == str(n)]) for n in (2, 20, 200)
    }
    assert line["knee"] == min(n for n in means if means[n] >= means[200] - 0.010001)
    saved = json.loads(Path("results/sweeps/own.json").read_text())
    assert saved["networks"] == [line]
    assert saved["environments"][0].keys() >= {"hardware", "torch"}
    assert "=Line" in Path("results/sweeps/own.svg").read_text()
    assert "proved" not in done.output


@pytest.mark.parametrize(
    ("old", "new", "count"),
    [
        ("=Line", "Renamed", 0),
        ("seeds: 2", "seeds: 2\ntolerances: [0.1, 0.2]", 0),
        ("seeds: 2", "seeds: 3", 3),
        ("20,", "30,", 2),
        ("seeds: 2", "seeds: 2\nbatch: {0: 32, 100: 8}", 2),
        ("steps: 30", "steps: 31", 6),
        ("0.1}", "0.2}", 6),
        ("0.1}", "0.1, weight_decay: 0.01}", 6),
        ("adam", "sgd", 6),
        ("[linear: 1]", "[linear: 1, linear: 1]", 6),
    ],
)
def test_only_what_changed_is_trained_again(folder, trained, old, new, count):
    sweep(train=True)
    Path("own.yaml").write_text(SWEEP.replace(old, new))
    assert sweep().is_measured == (count == 0)
    assert sweep(train=True).is_measured
    assert len(trained) == 6 + count


def test_changed_data_is_trained_again(folder, trained):
    sweep(train=True)
    with np.load("own.npz") as arrays:
        x, y = arrays["x"], arrays["y"]
    x[0, 0] += 1e-3
    np.savez("own.npz", x=x, y=y)
    assert not sweep().is_measured
    changed = sweep(train=True)
    assert len(trained) == 12
    Path("own.npz").unlink()
    assert sweep().data == changed.data


def test_a_cut_line_loses_only_its_own_run(folder, trained):
    (file,) = sweep(train=True).files
    file.write_bytes(b"\xff\n[]\n" + file.read_bytes()[:-40])
    result = sweep()
    assert (result.exit_code, result.to_json()[0]["knee"]) == (3, None)
    assert "only 5 of its 6 runs" in result.findings()[0].detail
    assert sweep(train=True).is_measured
    assert trained[6:] == [(200, 1)]


def test_progress_gives_the_time_left(folder, monkeypatch):
    monkeypatch.setattr(devices, "_UNITS", {"cpu": 300, "cuda": 300})
    lines = []
    sweep(train=True, progress=lines.append)
    assert any("50%, 3 of 6 runs stored, about 0:" in line for line in lines)


def test_a_run_that_far_outlasts_the_usual_steps_gives_its_step_and_no_time_left(folder, monkeypatch):
    monkeypatch.setattr(groups, "expected_steps", lambda protocol, cells: 1)
    Path("own.yaml").write_text(SWEEP.replace("steps: 30\n", "").replace("seeds: 2", "seeds: 1"))
    lines = []
    sweep(train=True, progress=lines.append)
    assert any(line.endswith("0 of 3 runs stored, at step 256 of a long run") for line in lines)


@pytest.mark.parametrize(
    ("old", "new", "message"), [("20,", "201,", "only 200"), ("own.npz", "no.npz", "no file")]
)
def test_bad_data_is_bad_input(folder, old, new, message):
    Path("own.yaml").write_text(SWEEP.replace(old, new))
    done = CliRunner().invoke(app, ["sweep", "own.yaml"])
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_without_torch_it_says_how_to_install(folder, monkeypatch):
    monkeypatch.setattr(sweeps, "find_spec", lambda name: None)
    done = CliRunner().invoke(app, ["sweep", "own.yaml"])
    assert done.exit_code == 2
    assert "pip install '.[sweep]'" in done.stderr


def test_the_stored_sweep_still_opens(tmp_path):
    """Every later release must read these files. Never write them again."""
    result = sweep(STORED / "tiny.yaml", out=tmp_path, stored=(STORED,))
    saved = json.loads((STORED / "sweeps" / "tiny.json").read_text())["networks"]
    for now, then in zip(result.to_json(), saved, strict=True):
        assert now.keys() >= then.keys()
        assert (now["knee"], now["lower"]) == (then["knee"], then["lower"])
        for point, old in zip(now["curve"], then["curve"], strict=True):
            assert point["test_accuracy"] == pytest.approx(old["test_accuracy"])
    text = render(result.printed())
    assert "Natarajan" in text
    assert "proved" not in text
    # No honest count of patterns is below 2^lower, so Massart's term alone needs this many samples.
    curve = result.curves[0]
    assert curve.guarantees[0].value > 2 * curve.certification.lower * math.log(2) / 0.02**2


def test_stored_results_need_no_torch(tmp_path):
    script = (
        "import sys, pathlib; from vcverify.audit import walk; "
        "from vcverify.audit.sweeps import kind, run as sweeps; "
        "stored = pathlib.Path(sys.argv[1]); "
        "document = walk.one_document(stored / 'tiny.yaml', kind.SWEEP); "
        "result = sweeps.run_sweep(document, sweeps.SweepOptions(stored=(stored,), train=True)); "
        "print(result.is_measured, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, STORED], cwd=tmp_path).split() == [
        b"True",
        b"False",
    ]


def test_a_stored_bound_is_not_believed(tmp_path):
    shutil.copytree(STORED / "sweeps", tmp_path / "sweeps")
    summary = tmp_path / "sweeps" / "tiny.json"
    summary.write_text(summary.read_text().replace('"lower": 98', '"lower": 110'))
    narrow, wide = sorted((STORED / "certificates").iterdir(), key=lambda file: file.stat().st_size)
    (tmp_path / "certificates").mkdir()
    for file in (narrow, wide):
        shutil.copy(wide, tmp_path / "certificates" / file.name)
    assert sweep(STORED / "tiny.yaml", out=tmp_path).curves[0].certification.lower < 110


@pytest.mark.slow
def test_a_killed_sweep_resumes(folder, trained):
    Path("own.yaml").write_text(SWEEP.replace("steps: 30", "steps: 2000\nbatch: {0: 8, 10: 16, 100: 32}"))
    with subprocess.Popen([sys.executable, "-m", "vcverify", "sweep", "own.yaml"]) as process:
        while process.poll() is None and sum(f.stat().st_size > 0 for f in folder.rglob("*.jsonl")) < 2:
            time.sleep(0.02)
        process.kill()
    lines = [json.loads(line) for f in folder.rglob("*.jsonl") for line in f.read_text().splitlines()]
    stored = [(line["size"], line["seed"]) for line in lines if line["format"] == "vcverify-run"]
    assert sweep(train=True).is_measured
    assert stored
    assert trained
    assert sorted(stored + trained) == [(size, seed) for size in (2, 20, 200) for seed in (0, 1)]


@pytest.mark.slow
def test_the_demo(tmp_path):
    done = run("sweep", "catalogue:digits", "--json", cwd=tmp_path)
    lines = list(map(json.loads, done.stdout.splitlines()))
    assert (done.returncode, len(lines)) == (0, 3)
    assert all(line["lower"] >= 0.85 * line["parameters"] for line in lines)
    assert lines[-1]["curve"][-1]["test_accuracy"] > 0.9
