"""Trains a sweep's missing runs in groups, here or on workers, and stores each run as it ends."""

from __future__ import annotations

import math
import platform
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import lru_cache, partial
from pathlib import Path

from vcverify.kernel.networks.shapes import Shape
from vcverify.runtime.cluster import Execute
from vcverify.spec.data import DataSource
from vcverify.spec.errors import SpecError
from vcverify.spec.protocols import UntilConverged
from vcverify.spec.sweeps import Sweep
from vcverify.sweep.data import Data, load_data
from vcverify.sweep.data_log import DataLog
from vcverify.sweep.devices import best_device
from vcverify.sweep.groups import Group, grouped, run_group
from vcverify.sweep.store import DataSummary, Store, TrainingRun


def train_missing(
    sweep: Sweep,
    store: Store,
    log: DataLog,
    folder: Path | None,
    progress: Callable[[str], None],
    execute: Execute | None = None,
) -> DataSummary:
    progress(f"reading {sweep.data.name}")
    shape = sweep.networks[0].network.input
    stamp = sweep.data.stamp(folder)
    data = load_data(sweep.data, folder, shape)
    _check(sweep, data)
    summary = data.summary
    log.note(stamp, summary)
    missing = list(store.missing(sweep, summary).items())
    if execute:
        groups = [group for split in execute(grouped, missing) for group in split]
        # A worker has a working directory of its own.
        base = sweep.data.base(folder).absolute()
        finished = execute(partial(_run_on_worker, sweep.data, base, shape), groups)
        clock = _Clock(groups, "the workers", progress)
    else:
        groups, data = [group for each in missing for group in grouped(each)], data.to(best_device())
        clock = _Clock(groups, best_device().type, progress)
        finished = ((group, run_group(group, data, partial(clock.show, group))) for group in groups)
    for group, runs in finished:
        for run in runs:
            group.series.append(store.out, [run])
            clock.runs_done += 1
        clock.finish(group)
    return summary


def _check(sweep: Sweep, data: Data) -> None:
    for swept in sweep.networks:
        data.check_fits(swept.network, swept.place)
    available = len(data.train_labels)
    for size, place in sweep.sizes.items():
        if size and size > available:
            message = f"{data.name} has only {available:,} training samples"
            raise SpecError(place, message, "write `all` for the whole training set")
        if size and len(sweep.sizes_given(available)) < min(2, len(sweep.sizes)):
            raise SpecError(place, "this size is the same as `all`", "a learning curve needs two sizes")


class _Clock:
    """Says how many runs are done, and estimates the time left from the pace so far."""

    def __init__(self, groups: Sequence[Group], where: str, report: Callable[[str], None]) -> None:
        self.runs, self.work = sum(len(group.cells) for group in groups), sum(group.work for group in groups)
        self.runs_done = self.work_done = 0
        self.where, self.report = where, report
        self.first: tuple[float, float] | None = None  # The pace counts from here, after torch's start-up.

    def show(self, group: Group, steps: int) -> None:
        if not isinstance(group.series.protocol, UntilConverged):
            self._show(group, min(1, steps / group.steps))
        elif steps <= 2 * group.steps:
            self._show(group, 1 - math.exp(-2 * steps / group.steps))
        else:
            # A run may take any number of steps to converge. This one is too long to guess its end.
            self.report(f"training on {self.where}: {self._stored()}, at step {steps:,} of a long run")

    def _stored(self) -> str:
        return f"{self.runs_done:,} of {self.runs:,} runs stored"

    def _show(self, group: Group, fraction: float) -> None:
        now, done = time.monotonic(), (self.work_done + fraction * group.work) / self.work
        start, done_at_start = self.first = self.first or (now, done)
        text = f"training on {self.where}: {done:.0%}, {self._stored()}"
        if done > done_at_start:
            left = round((now - start) * (1 - done) / (done - done_at_start))
            text += f", about {timedelta(seconds=left)} left"
        self.report(text)

    def finish(self, group: Group) -> None:
        self._show(group, 1)
        self.work_done += group.work


def _run_on_worker(
    source: DataSource, folder: Path, shape: Shape, group: Group
) -> tuple[Group, list[TrainingRun]]:
    """A worker reads the data from its own disk, once, and sends the results back."""
    return group, list(run_group(group, _worker_data(source, folder, shape, group.series.fingerprint)))


@lru_cache(maxsize=1)
def _worker_data(source: DataSource, folder: Path, shape: Shape, fingerprint: str) -> Data:
    worker, hint = f"the worker on {platform.node()}", "give every worker the same files, at the same path"
    try:
        data = load_data(source, folder, shape)
    except SpecError as error:
        raise SpecError(source.place, f"{worker} cannot read the data: {error.message}", hint) from None
    if data.fingerprint != fingerprint:
        raise SpecError(source.place, f"{worker} has other data in {source.location(folder)}", hint)
    return data.to(best_device())
