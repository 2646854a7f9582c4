"""Sweeps, models and networks in an audit, and the answers that are computed from them."""

import json
import math
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from audit.auditing import outline, page, record, statuses, vcverify, write
from helpers import run

from vcverify.audit.classes.kind import CLASS
from vcverify.audit.classes.result import Certification
from vcverify.audit.kind import Settings
from vcverify.audit.outlines.headlines import answers
from vcverify.audit.records import Result
from vcverify.audit.review import run as review
from vcverify.audit.review.gather import gather
from vcverify.audit.review.record import Audit, ReportRow, ReportSection, Spec
from vcverify.audit.sweeps.result import SweepResult
from vcverify.kernel.certificate import Certificate
from vcverify.kernel.classes.networks import Network
from vcverify.kernel.networks.layers.weighted import Linear
from vcverify.logic.verdicts import Verdict
from vcverify.report.statuses import Status
from vcverify.sweep.needs import NeedSlope

pytestmark = pytest.mark.usefixtures("here")

STORED = Path(__file__).parents[1] / "sweep" / "stored"  # W is 110 and 210, and the largest size 1,438.
ROW = {"says": "Ten samples each", "specs": "stored/tiny.yaml", "headline": "Is it so?", "note": "Stand-ins."}


def on_networks(*bounds, outputs=1):
    """The row and its answer, for networks of 300 parameters with these bounds."""
    network = Network.chain((300 // outputs - 1,), (Linear(outputs),))
    blank = Certification(
        name="Net",
        path="",
        constants={},
        lower=0,
        upper=0,
        verdict=Verdict.PROVED,
        seconds=0,
        claims=(),
        verified=Certificate("", {}, {}, network, []),
    )
    results = [Result(replace(blank, lower=lower, upper=upper), Status.PROVED) for lower, upper in bounds]
    row = ReportRow((Spec("net.yaml", "Net", CLASS, results=results),), "About W", headline="Is it?")
    return row, answers(Audit("", "", "", Path(), [ReportSection("", (row,))], [], [], []))[row]


@pytest.mark.parametrize(
    ("bounds", "start", "status"),
    [
        ([(300, 300), (150, 600)], "Yes, within a factor of 2", Status.PROVED),
        ([(300, 300), (290, 601)], "It is not much smaller", Status.UNKNOWN),
        ([(149, 300)], "The certified bounds leave it open", Status.UNKNOWN),
        ([(0, math.inf)], "The certified bounds leave it open", Status.UNKNOWN),
        ([(300, 300), (10, 149)], "No: for 1 of 2 networks", Status.UNKNOWN),
        ([(601, 900)], "No: for 1 of 1 network", Status.UNKNOWN),
    ],
)
def test_the_answer_on_networks_says_only_what_the_bounds_show(bounds, start, status):
    row, answer = on_networks(*bounds)
    assert answer.short.startswith(start) and row.status is status


def test_multiples_of_w_are_rounded_outwards():
    _, answer = on_networks((299, 301), (200, 9001), outputs=3)
    text = " ".join(answer.sentences).replace("\xa0", " ")
    assert "Natarajan dimension is 0.66 W to 0.99 W" in text and "upper bound is 1.01 W to 31 W" in text


@pytest.mark.parametrize(
    ("plateau", "start", "sides"),
    [
        (0.9, "No, as measured: 1 of 2 networks", ["before", "not tried"]),
        (0.87, "As measured, it depends", ["unclear", "not tried"]),
        (0.6, "The measurements leave it open", ["unclear", "not tried"]),
    ],
)
def test_the_answer_on_sweeps_follows_the_stored_runs(plateau, start, sides, searches):
    shutil.copytree(STORED, "stored")
    for path in Path("stored/sweeps/runs").iterdir():
        lines = [json.loads(line) for line in path.read_text().splitlines()]
        for line in (line for line in lines if "size" in line):
            line["test_accuracy"] = 0.5 if line["size"] < 300 else 0.9 if line["size"] == 1438 else plateau
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    write({"o.yaml": outline(ROW)})
    audit, work = gather(["o.yaml"], Path("report"))
    list(review.run(work, Settings(Path("report"), (Path("stored"),))))
    (answer,) = answers(audit).values()
    assert answer.short.startswith(start) and "is 0.00 on" in " ".join(answer.details)
    narrow, wide = answer.table[1:]
    assert (narrow[:2], wide[:2]) == (("Narrow (90.0%)", "1,100"), ("Wide (90.0%)", "2,100"))
    # Only Narrow's 10 W lies among the swept sizes.
    assert [narrow[3], wide[3]] == sides and narrow[2].endswith("–300" if plateau == 0.9 else "–1,438")
    assert plateau == 0.6 or f"{sides.count('before')} of 2 networks" in answer.short
    counted = {row[0].replace("\xa0", " "): list(row[1:]) for row in answer.counts}
    assert counted["not swept far enough to compare with 10 W"] == ["1 of 2", "1 of 2"]
    assert counted.get("below 10 W") == {0.9: ["1 of 2", "1 of 2"], 0.87: ["0 of 2", "1 of 2"]}.get(plateau)
    assert audit.rows[0].status is answer.status is Status.MEASURED and not searches


@pytest.mark.parametrize(
    ("intervals", "against", "said"),
    [
        ([(-0.5, -0.1), (-0.9, -0.3)], "parameters", "fewer"),
        ([(0.1, 0.5)], "parameters", "more"),
        ([(-0.5, -0.1), (0.1, 0.5)], "parameters", None),
        ([(-0.5, 0.1)], "parameters", None),
        ([None], "parameters", None),
        ([(-0.5, -0.1)], "lower", None),  # As for networks with one W and different bounds.
    ],
)
def test_a_trend_in_samples_is_said_only_if_every_interval_shows_it(intervals, against, said, monkeypatch):
    shutil.copytree(STORED, "stored")
    write({"o.yaml": outline(ROW)})
    audit, work = gather(["o.yaml"], Path("report"))
    list(review.run(work, Settings(Path("report"), (Path("stored"),))))
    slopes = [NeedSlope(0.8, against, 3, -0.2, interval) for interval in intervals]
    monkeypatch.setattr(SweepResult, "need_slopes", property(lambda _: slopes))
    (answer,) = answers(audit).values()
    assert re.findall(r"needed (\w+) samples", " ".join(answer.sentences)) == ([said] if said else [])


def test_a_stored_sweep_is_reported_without_torch():
    shutil.copytree(STORED, "stored")
    write({"o.yaml": outline(ROW)})
    ended = run("audit", "o.yaml", "--stored", "stored", flags=["-X", "importtime"])
    assert ended.returncode == 0 and "matplotlib" in ended.stderr and " torch" not in ended.stderr
    assert (
        page().index("the least training size") < page().index("Stand-ins.") < page().index('id="findings"')
    )
    assert page().count("<svg") == 3 and len(record()["trusted"]["stored"]) == 2


def test_what_is_not_stored_is_unknown():
    shutil.copytree(STORED, "stored")
    write({"o.yaml": outline(ROW, {"says": "Bounds", "specs": "catalogue:digits-bounds"})})
    assert vcverify("audit", "o.yaml").exit_code == 3
    assert set(statuses().values()) == {"unknown"} and "--train" in page()
    assert "It is not measured yet" in record()["headlines"][0]["answer"]


@pytest.mark.slow
def test_train_measures_what_is_missing_once():
    x = np.random.default_rng(0).normal(size=(300, 4))
    np.savez("points.npz", x=x, y=x[:, 0] > 0)
    shared = "data: {npz: points.npz}\nsteps: 20\n"
    network = "network: {input: [4], layers: [linear: 1]}"
    sweep = f"networks:\n- {network}\nsizes: [20, 60, all]\nseeds: 2\n"
    model = f"{network}\nbounds:\n  margin:\n"
    write({"sweep.yaml": shared + sweep, "model.yaml": shared + model})
    assert vcverify("audit", ".", "--train").exit_code == 0
    Path("points.npz").unlink()
    assert vcverify("audit", ".", "--baseline", "report/audit.json").exit_code == 0
    assert set(statuses().values()) == {"measured"} and record()["baseline"]["changes"] == []
    for spec in record()["specs"]:
        assert vcverify(*shlex.split(spec["results"][0]["recheck"])[1:]).exit_code == 0
    assert "True error at most" in page() and "Accuracy at each size" in page()
