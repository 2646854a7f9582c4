"""Runs a sweep file: finds the stored runs, trains the missing ones, certifies each network."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from vcverify.audit.classes.certification import Options, certify_instance, recheck_instance
from vcverify.audit.classes.result import Certification
from vcverify.audit.files import as_bad_input, require_own
from vcverify.audit.sweeps.experiment import ExperimentResult
from vcverify.audit.sweeps.records import Cell, Curve, Unfinished
from vcverify.audit.sweeps.result import SweepResult
from vcverify.kernel.classes.networks import Network
from vcverify.runtime.cluster import executor
from vcverify.runtime.store import RESULTS, is_own
from vcverify.spec.classes import Instance
from vcverify.spec.document import Mapping
from vcverify.spec.errors import Place, SpecError
from vcverify.spec.experiments import Experiment, read_either, steps_of, trained_part
from vcverify.spec.sweeps import Sweep, SweptNetwork
from vcverify.sweep import data_log
from vcverify.sweep.store import FORMAT, DataSummary, Store, TrainingRun

_USUAL_RANK = 0.8  # Of the parameters: what a search that has its time nearly always passes.


def certify_network(instance: Instance, options: Options) -> Certification:
    """A stored certificate with both bounds is only rechecked, unless it is weak and time is given."""
    stored = recheck_instance(instance, options)
    wanted = _USUAL_RANK * stored.network.parameters if options.timeout and stored.network else 0
    is_enough = stored.lower > wanted and stored.upper < math.inf
    return stored if is_enough else certify_instance(instance, options)


@dataclass(frozen=True)
class SweepOptions:
    out: Path = RESULTS  # Runs and certificates are written under it, and looked for there first.
    stored: tuple[Path, ...] = ()  # More such folders, which are only read.
    train: bool = False  # Train the runs that are missing.
    check_data: bool = False  # Read the data even if no run is missing, in case it has changed.
    data: Path | None = None
    accuracies: tuple[float, ...] = ()  # Beside those of the file.
    timeout: float | None = None  # For certifying each network.
    scheduler: str | None = None
    progress: Callable[[str], None] = lambda text: None
    certify: Callable[[Instance, Options], Certification] = certify_network


class _Gathered(NamedTuple):
    data: data_log.DataUse
    measured: list[tuple[SweptNetwork, list[TrainingRun], Certification]]
    unfinished: list[Unfinished]
    files: tuple[Path, ...]


@as_bad_input()
def run_sweep(document: Mapping, options: SweepOptions) -> SweepResult | ExperimentResult:
    """Without `train`, it needs neither torch nor the data."""
    start = time.monotonic()
    spec = read_either(document)
    result = _curves(spec, options) if isinstance(spec, Sweep) else _experiment(spec, options)
    expect = spec.header.expect if result.unfinished else None
    return replace(result, expect=expect, seconds=time.monotonic() - start)


def _curves(sweep: Sweep, options: SweepOptions) -> SweepResult:
    sweep = replace(sweep, accuracies=tuple(sorted({*sweep.accuracies, *options.accuracies})))
    found = _gather(sweep, options, {})
    return SweepResult(
        name=sweep.header.name,
        path=sweep.path,
        sweep=sweep,
        data=found.data.summary,
        data_uses=(found.data,),
        curves=tuple(Curve.of(sweep, *each) for each in found.measured),
        unfinished=tuple(found.unfinished),
        files=found.files,
    )


def _experiment(experiment: Experiment, options: SweepOptions) -> ExperimentResult:
    if options.accuracies:
        message = "a sweep with `measure` has no learning curves"
        raise SpecError(Place(experiment.path), message, "leave out --accuracy")
    certified: dict[Network, Certification] = {}
    cells, uses, unfinished, files = [], [], dict[str, Unfinished](), dict[Path, None]()
    for sweep in experiment.sweeps:
        found = _gather(sweep, options, certified)
        for swept, runs, certification in found.measured:
            about = sweep.data.name, swept.name, trained_part(sweep, swept).network.parameters, certification
            for size, same in groupby(runs, lambda run: run.size):
                cells.append(Cell(*about, size, steps_of(sweep), tuple(same)))
        unfinished |= {each.name: each for each in found.unfinished}
        files |= dict.fromkeys(found.files)
        uses.append(found.data)
    return ExperimentResult(
        name=experiment.header.name,
        path=experiment.path,
        experiment=experiment,
        cells=tuple(cells),
        unfinished=tuple(unfinished.values()),
        files=tuple(files),
        data_uses=tuple(uses),
    )


def _gather(sweep: Sweep, options: SweepOptions, certified: dict[Network, Certification]) -> _Gathered:
    store = Store(options.out, options.stored)
    shape = sweep.networks[0].network.input
    log = data_log.DataLog(sweep.data, shape, sweep.header.name, sweep.path, "sweeps", store.folders)
    data = None if options.train and options.check_data else _stored_data(sweep, store, log, options.data)
    if options.train and (data is None or store.missing(sweep, data)):
        data = _train(sweep, store, log, options)
    certifying = Options(
        timeout=options.timeout or sweep.header.timeout,
        out=options.out / "certificates",
        tighten=True,
        stored=tuple(folder / "certificates" for folder in store.folders),
        progress=options.progress,
    )
    # They are found by name, and a report sends them. A symbolic link of that name may lead to any file.
    files = [file for file in store.files(sweep, data) if is_own(file.resolve(), FORMAT)] if data else []
    gathered = _Gathered(data_log.DataUse(log, data), [], [], tuple(files))
    for swept in sweep.networks:
        found = store.runs(sweep, swept.network, data) if data else {}
        runs, part = [run for run in found.values() if run], trained_part(sweep, swept)
        if reason := _why_no_curve(sweep, runs, len(found)):
            gathered.unfinished.append(Unfinished(swept.name, swept.network.parameters, swept.place, reason))
            continue
        if part.network not in certified:
            options.progress(f"{swept.name}: certifying")
            certified[part.network] = options.certify(part.instance, certifying)
            if certified[part.network].interrupted:
                raise KeyboardInterrupt
        gathered.measured.append((swept, runs, certified[part.network]))
    return gathered


def _stored_data(
    sweep: Sweep, store: Store, log: data_log.DataLog, folder: Path | None
) -> DataSummary | None:
    version = log.current(folder)
    if version is None:
        return None
    if not version.is_checked:
        runs = (store.runs(sweep, swept.network, version.summary) for swept in sweep.networks)
        if _may_be_blank({run.test_accuracy for found in runs for run in found.values() if run}):
            return None
    return version.summary


def _may_be_blank(accuracies: set[float]) -> bool:
    """On equal inputs a network names one class, so each accuracy is one class's share of the test set."""
    return 1 not in accuracies and sum(accuracies) <= 1 + 1e-9


def _why_no_curve(sweep: Sweep, runs: Sequence[TrainingRun], wanted: int) -> str | None:
    if not runs or len(runs) < wanted:
        stored = f"only {len(runs):,} of its {wanted:,} runs are" if runs else "no run of it is"
        return (
            f"{stored} stored for this data and protocol: run `vcverify sweep`, or `vcverify audit --train`"
        )
    # Their accuracies are those of weights that are not numbers, and a knee among them would mean nothing.
    if diverged := sum(run.train_loss is None for run in runs):
        return f"{diverged:,} of its {wanted:,} runs diverged: lower the learning rate"
    for measure in sweep.measures:
        if lacking := sum(run.measures.get(measure) is None for run in runs):
            why = ": the samples cannot be separated" if measure == "margin gap" else ""
            return f"the {measure} has no value in {lacking:,} of its {wanted:,} runs{why}"
    return None


def _train(sweep: Sweep, store: Store, log: data_log.DataLog, options: SweepOptions) -> DataSummary:
    if not all(map(find_spec, ("torch", "torchvision", "sklearn"))):
        hint = "install them with `pip install '.[sweep]'` in a clone"
        raise SpecError(Place(sweep.path), "training needs torch, torchvision and scikit-learn", hint)
    require_own(store.out / log.file, data_log.FORMAT)
    from vcverify.sweep.runner import train_missing

    with ExitStack() as stack:
        execute = stack.enter_context(executor(options.scheduler)) if options.scheduler else None
        return train_missing(sweep, store, log, options.data, options.progress, execute)
