"""A report's folder is rechecked by itself, and holds nothing that its sender would not expect."""

import hashlib
import html
import json
import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from audit.auditing import derivation, outline, page, rays, record, statuses, vcverify, write

from vcverify.audit.derivations import kind as derivations
from vcverify.derive import checker

pytestmark = pytest.mark.usefixtures("here")

ROOT = Path(__file__).parents[2]
SECRET = "hunter2"
PAPER = rf"""\documentclass{{article}} % {SECRET}
\newcommand{{\sq}}[1]{{\power{{#1}}{{2}}}} \newcommand{{\referee}}{{{SECRET}}}
\newcommand{{\power}}[2]{{#1^{{#2}} % {SECRET}
}}
\begin{{document}} Unpublished: {SECRET}.
% vcverify: {{variables: {{x: real}}}}
\[ \sq{{x}} \ge 0 \]
\begin{{equation}} \label{{eq:one}} \sq{{x}} + \one > 0 % {SECRET}
\end{{equation}}
\begin{{equation}} \label{{eq:two}} {SECRET} \end{{equation}}
\end{{document}}
"""


def content(folder):
    files = [file for file in Path(folder).rglob("*") if file.is_file()]
    return "\n".join(f"{file.relative_to(folder)}\n{file.read_text()}" for file in files)


def printed(out):
    found = re.findall(r'<code class="command">(.*?)</code>', page(out))
    return [shlex.split(html.unescape(command))[1:] for command in dict.fromkeys(found)]


def sent_alone(here, out):
    """Moves the folder, and removes all else."""
    copy = Path(shutil.copytree(out, here / "inbox" / "their report"))
    for entry in here.iterdir():
        if entry.name != "inbox":
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    return copy


@pytest.mark.parametrize(
    "measured", [[], pytest.param(["my specs/sweep.yaml", "catalogue:digits-bounds"], marks=pytest.mark.slow)]
)
def test_every_printed_command_passes_in_a_copy_of_the_folder_alone(here, measured):
    shutil.copytree(ROOT / "tests/sweep/stored", "kept")
    sweep = Path("kept/tiny.yaml").read_text()
    names = ("lemma-user", "paper-user", "false", "table", "union", "measure")
    rows = [{"says": name, "specs": f"my specs/{name}.yaml"} for name in names]
    rows += [{"says": "More", "specs": ["paper.tex", "../common/more", "catalogue:pascal-step", *measured]}]
    write(
        {
            "work/paper.tex": PAPER,
            "work/macros.sty": rf"\def\one{{1}} \def\private{{{SECRET}}}",
            "work/o.yaml": outline(*rows),
            "work/my specs/lemma-user.yaml": derivation(
                {"show": "x^2 + 1 > 0", "by": {"lemma": "../../common/square.yaml"}}
            ),
            "work/my specs/paper-user.yaml": derivation(
                {"tex": "../paper.tex", "label": "eq:one"}, notation={"preamble": "../macros.sty"}
            ),
            "work/my specs/false.yaml": derivation("x^2 >= x", expect="refuted"),
            "work/my specs/table.yaml": "matrix: ../../common/rows.csv\nclaim: vc == 1\n",
            "work/my specs/union.yaml": "classes: {R: ../../common/rays.yaml}\npredict: R\nclaim: vc == 1\n",
            "work/my specs/measure.yaml": "measure: rademacher\nclass: ../../common/rays.yaml\npoints: [1]\n",
            "work/my specs/sweep.yaml": sweep,
            "common/square.yaml": derivation("x^2 >= 0"),
            "common/rays.yaml": rays(),
            "common/rows.csv": "0,0\n0,1\n1,1\n",
            "common/more/cubes.yaml": derivation("x^4 >= 0"),
            "common/notes.txt": SECRET,
        }
    )
    stored = ("--stored", "kept", "--stored", ROOT / "reports")
    result = vcverify("audit", "work/o.yaml", "--allow", "common", *stored)
    assert result.exit_code == 0, result.output
    before = record()
    with chdir(sent_alone(here, "report")):
        assert SECRET not in content(".") and here.name not in content(".") and "not on PyPI" in page(".")
        commands = printed(".")
        assert len(commands) == len(before["specs"]) + 1
        for spec in before["specs"]:
            if (copy := Path(spec["sent"]["copy"])).suffix == ".yaml":
                assert hashlib.sha256(copy.read_bytes()).hexdigest() == spec["sha256"]
        for command in commands:
            result = vcverify(*command)
            assert result.exit_code == 0, (command, result.output)
        assert commands[-1] == shlex.split(before["recheck"])[1:]
        after = record("recheck")
    facts = [
        [(spec["name"], spec["sha256"], spec["status"]) for spec in one["specs"]] for one in (before, after)
    ]
    assert facts[0] == facts[1]


@pytest.mark.slow
def test_what_was_trained_is_rechecked_without_its_data(here):
    rows = "\n".join(f"{k % 7},{k % 5},{k % 7 > 3},{SECRET}" for k in range(200))
    shared = "data: {csv: ../data/rows.csv, label: y, ignore: name}\nsteps: 5\n"
    network = "network: {input: [2], layers: [linear: 1]}"
    write(
        {
            "data/rows.csv": f"a,b,y,name\n{rows}\n",
            "specs/sweep.yaml": f"{shared}networks: [net.yml]\nsizes: [20, 60, all]\nseeds: 2\n",
            "specs/model.yaml": f"{shared}{network}\nbounds:\n  margin:\n",
            "specs/net.yml": f"{network}\n",
        }
    )
    assert (
        vcverify("audit", "specs/sweep.yaml", "specs/model.yaml", "--train", "--allow", "data").exit_code == 0
    )
    with chdir(sent_alone(here, "report")):
        assert SECRET not in content(".")
        assert [vcverify(*command).exit_code for command in printed(".")] == [0, 0, 0]
        assert set(statuses("recheck").values()) == {"measured"}


def test_a_macro_that_the_paper_leaves_open_stays_refused_in_its_excerpt():
    marked = "% vcverify: {variables: {x: real}}\n"
    write({"p.tex": f"{{\\def\\pi{{-1}}}}\n{marked}\\[ x^2 + \\pi > 0 \\]\n{marked}\\[ x^2 \\ge 0 \\]\n"})
    assert vcverify("audit", "p.tex").exit_code == 2
    with chdir("report"):
        assert vcverify(*printed(".")[-1]).exit_code == 2
        assert list(statuses("recheck").values()) == ["not checked", "proved"]


def test_no_folder_of_this_machine_is_named(here):
    write({f"{SECRET}/a/one.yaml": derivation("1 < 2"), "elsewhere/b/two.yaml": derivation("2 < 3")})
    with chdir("elsewhere"):
        vcverify("audit", here / SECRET / "a", "b", "--out", here / "report")
    with chdir(sent_alone(here, "report")):
        assert SECRET not in content(".") and "elsewhere" not in content(".")
        assert [vcverify(*command).exit_code for command in printed(".")] == [0, 0, 0]


def test_what_cannot_be_sent_safely_is_left_out_and_named(here):
    write(
        {
            "s/bad.yaml": "matrix: notes.txt\n",
            "s/notes.txt": f"a line\nthat is no table\n{SECRET}\n",
            "s/absolute.yaml": derivation({"show": "x^2 >= 0", "by": {"lemma": str(here / "s/good.yaml")}}),
            "s/good.yaml": derivation("x^2 >= 0"),
        }
    )
    vcverify("audit", "s")
    assert SECRET not in content("report") and here.name not in content("report")
    withheld = {spec["spec"]: spec["sent"]["withheld"] for spec in record()["specs"]}
    assert (
        "absolute" in withheld["s/absolute.yaml"] and withheld["s/bad.yaml"] and not withheld["s/good.yaml"]
    )
    assert "no copy of s/absolute.yaml and s/bad.yaml" in page() and len(printed("report")) == 2


def test_a_spec_that_is_edited_meanwhile_is_not_sent_as_the_one_audited(monkeypatch):
    derive = derivations.derive_document

    def editing(*arguments):
        write({"a.yaml": derivation("200 < 1")})
        return derive(*arguments)

    write({"a.yaml": derivation("1 < 2")})
    monkeypatch.setattr(derivations, "derive_document", editing)
    vcverify("audit", "a.yaml")
    assert "changed" in record()["specs"][0]["sent"]["withheld"] and "200 < 1" not in content("report")


def test_copies_are_not_audited_again_and_do_not_outlive_their_audit():
    write({"a.yaml": derivation("1 < 2"), "b.yaml": derivation("2 < 3", name=SECRET)})
    for _ in range(2):
        vcverify("audit", ".")
        assert list(statuses()) == ["a.yaml", "b.yaml"]
    assert len(vcverify("derive", ".", "--json").stdout.splitlines()) == 2
    vcverify("audit", "a.yaml")
    assert SECRET not in content("report/audited")


@pytest.mark.parametrize("file", ["specs/a.yaml", "specs/mine.txt", ".git/config", "vcverify-copies.json"])
def test_a_file_that_was_edited_or_added_among_the_copies_is_kept(file):
    write({"a.yaml": derivation("1 < 2")})
    vcverify("audit", "a.yaml")
    write({f"report/audited/{file}": "mine"})
    result = vcverify("audit", "a.yaml")
    assert result.exit_code == 2 and "will not replace" in result.stderr and not result.stdout
    assert Path("report/audited", file).read_text() == "mine"


def test_a_list_of_copies_cannot_reach_outside_its_folder():
    listing = {"format": "vcverify copies", "files": {"../../mine.txt": hashlib.sha256(b"mine").hexdigest()}}
    write({"a.yaml": derivation("1 < 2"), "mine.txt": "mine"})
    write({"report/audited/vcverify-copies.json": json.dumps(listing)})
    assert vcverify("audit", "a.yaml").exit_code == 0 and Path("mine.txt").exists()
    assert vcverify("audit", "report/audited/specs/a.yaml").exit_code == 2


def test_a_spec_that_a_browser_would_run_gets_no_link():
    write({"a.html": derivation("1 < 2")})
    vcverify("audit", "a.html")
    assert "audited/specs/a.html" in page() and 'href="audited' not in page()


def test_training_data_is_not_sent_even_if_another_spec_reads_it_as_a_table():
    model = (
        "data: {csv: rows.csv, label: y}\nnetwork: {input: [1], layers: [linear: 1]}\nbounds:\n  margin:\n"
    )
    write({"model.yaml": model, "table.yaml": "matrix: rows.csv\n"})
    write({"rows.csv": "x,y\n" + "0,0\n1,1\n" * 20})
    vcverify("audit", "model.yaml", "table.yaml")
    assert [spec["sent"]["withheld"] for spec in record()["specs"]] == [
        "",
        "it reads a file of training data",
    ]
    assert not list(Path("report").rglob("*.csv"))


@pytest.mark.parametrize(
    "private",
    [
        f"source: db://{SECRET}\npassword: {SECRET}\n",
        f"services: {{db: {{environment: {{PASSWORD: {SECRET}}}}}}}\nnetworks: {{back: {{}}}}\n",
        f"trigger: [main]\nvariables: {{token: {SECRET}}}\nsteps: [script: make]\n",
    ],
    ids=["settings", "compose", "pipeline"],
)
def test_a_yaml_file_that_is_no_spec_is_not_quoted(private):
    write({"a.yaml": derivation("1 < 2"), "private.yaml": private})
    assert vcverify("audit", ".").exit_code == 2
    assert statuses()["private.yaml"] == "not checked" and SECRET not in content("report")


def test_a_paper_is_cut_down_under_each_of_its_names():
    write({"paper.tex": PAPER})
    Path("submitted.yaml").symlink_to("paper.tex")
    assert vcverify("audit", ".").exit_code == 0
    assert SECRET not in content("report")


def test_only_runs_are_sent_from_where_runs_are_stored(here):
    shutil.copytree(ROOT / "tests/sweep/stored", "results")
    write({"private/key": SECRET})
    run = Path("results/sweeps/runs/a38d0533e6286e39.jsonl")
    run.unlink()
    run.symlink_to(here / "private/key")
    vcverify("audit", "results/tiny.yaml")
    assert SECRET not in content("report")
    assert Path("report/audited/stored/sweeps/runs/fbb36ca43d47727c.jsonl").is_file()


def test_an_earlier_audit_is_not_sent_with_a_later_one(searches):
    write({"old/class.yaml": rays(name=SECRET), "old/steps.yaml": derivation("x^2 >= 0", name=SECRET)})
    write({"new.yaml": derivation("1 < 2")})
    vcverify("audit", "old")
    earlier = {file.name: file.read_bytes() for file in Path("report/certificates").iterdir()}
    write({"report/certificates/mine.json": "{}"})
    result = vcverify("audit", "new.yaml")
    assert "Moved to results: 2 files" in result.stderr and SECRET not in content("report")
    assert {file.name: file.read_bytes() for file in Path("results/certificates").iterdir()} == earlier
    assert Path("report/certificates/mine.json").exists()
    with chdir("report"):
        assert vcverify(*printed(".")[0]).exit_code == 0
    searches.clear()
    assert vcverify("audit", "old").exit_code == 0 and not searches


def test_a_derivation_that_was_moved_keeps_what_it_decided(monkeypatch):
    write({"old.yaml": derivation("x^2 >= 0"), "new.yaml": derivation("1 < 2")})
    vcverify("audit", "old.yaml")
    vcverify("audit", "new.yaml")
    check = checker.check

    def only_from_stored(derivation, until, stored):
        assert len(stored) == 1 and stored[0] is not None
        return check(derivation, until, stored)

    monkeypatch.setattr(checker, "check", only_from_stored)
    assert vcverify("audit", "old.yaml").exit_code == 0


def test_a_move_loses_no_file_of_the_same_name():
    write({"old.yaml": rays(), "new.yaml": derivation("1 < 2")})
    vcverify("audit", "old.yaml")
    (file,) = Path("report/certificates").iterdir()
    moved, replaced = file.read_text(), file.read_text().replace("Rays", "Other rays")
    write({f"results/certificates/{file.name}": replaced})
    vcverify("audit", "new.yaml")
    assert sorted(each.read_text() for each in Path("results").rglob(file.name)) == sorted([moved, replaced])


def test_runs_and_data_of_an_earlier_audit_leave_the_folder_and_are_found_again():
    stored = ROOT / "tests/sweep/stored"
    shutil.copytree(stored / "sweeps/runs", "report/sweeps/runs")
    shutil.copytree(stored / "certificates", "report/certificates")
    log = Path("report/sweeps/runs/data.jsonl")
    own = log.read_text()
    other = json.dumps(json.loads(own) | {"source": ["csv", f"{SECRET}.csv", SECRET]})
    write({log: f"{own}{other}\n", "tiny.yaml": (stored / "tiny.yaml").read_text()})
    write({"new.yaml": derivation("1 < 2")})
    assert vcverify("audit", "tiny.yaml").exit_code == 0 and Path("report/knees.svg").exists()
    assert log.read_text() == own and SECRET not in content("report") and SECRET in content("results")
    before = record()["specs"][0]["results"][0]["files"].values()
    vcverify("audit", "new.yaml")
    assert "digits" not in content("report") and "Narrow" not in content("report")
    assert not list(Path("report").rglob("*.jsonl")) and not Path("report/knees.svg").exists()
    assert vcverify("audit", "tiny.yaml").exit_code == 0
    assert list(record()["specs"][0]["results"][0]["files"].values()) == list(before)


@pytest.mark.parametrize(
    ("out", "options", "files"),
    [("results", [], {}), (".", [], {}), ("a", ["--stored", "a"], {}), ("a", [], {"a/sweeps/x.json": "{}"})],
)
def test_nothing_leaves_a_folder_that_is_also_a_store(out, options, files):
    write({"old.yaml": derivation("x^2 >= 0"), "new.yaml": derivation("1 < 2"), **files})
    vcverify("audit", "old.yaml", "--out", out)
    assert vcverify("audit", "new.yaml", "--out", out, *options).exit_code == 0
    assert len(list(Path(out, "certificates").iterdir())) == 2


def test_nothing_leaves_a_folder_that_is_only_linked_to():
    write({"old.yaml": derivation("x^2 >= 0"), "new.yaml": derivation("1 < 2")})
    vcverify("derive", "old.yaml", "--out", "shared")
    Path("report").mkdir()
    Path("report/certificates").symlink_to("../shared")
    assert vcverify("audit", "new.yaml").exit_code == 0
    assert len(list(Path("shared").iterdir())) == 2
