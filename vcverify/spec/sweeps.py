"""Reads a sweep file: the data, the networks, the sizes and seeds, and how to train."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from typing import cast

from vcverify.kernel.classes.networks import Network
from vcverify.kernel.networks.layers.weighted import BatchNorm, Linear
from vcverify.spec.classes import KEYS as CLASS_KEYS
from vcverify.spec.classes import Instance, read_fixed_instances
from vcverify.spec.data import DATA_KEY, GENERATED_KEYS, LABEL_KEYS, DataSource, read_data_source, relabelled
from vcverify.spec.document import Entry, Mapping, Scalar, read_document
from vcverify.spec.errors import Place, SpecError
from vcverify.spec.header import HEADER_KEYS, Header, read_header
from vcverify.spec.keys import NUMBER, TEXT, Key, choice, either, named, one_or_many, record
from vcverify.spec.numbers import read_fraction, read_items, read_whole
from vcverify.spec.paths import linked_file
from vcverify.spec.protocols import (
    DEFAULT_BATCH,
    LEARNERS,
    MAX_BATCH,
    OPTIMISER_KEYS,
    GradientDescent,
    LeastNorm,
    Protocol,
    Stochastic,
    UntilConverged,
    read_protocol,
)
from vcverify.spec.titles import instance_title

MAX_SEEDS = 1000
MAX_ACCURACIES = 10
MAX_RUNS = 100_000
MAX_PARAMETERS = 10**8
MAX_UNITS = 10**9  # Of all layers, for all images of one batch.
MAX_TANGENT_NUMBERS = 10**8  # Of the gradients at all the training samples, and of their kernel.

AXES = ("size", "network", "steps")
MEASURES = (
    *("training error", "test error", "norm", "excess risk", "mirrored error"),
    *("margin gap", "kernel change", "distance from linearisation"),
)
SUMMARIES = ("trend", "peak", "last zero", "slope", "slope in log")
_INLINE = record(CLASS_KEYS) | {"required": ["network"]}
KEYS = HEADER_KEYS | {
    "data": Key(
        "The data set. With `measure`, there may be several.",
        one_or_many(either(DATA_KEY.shape, record(GENERATED_KEYS))),
        required=True,
    ),
    **LABEL_KEYS,
    "networks": Key(
        "Each is the path of a network spec, catalogue:NAME, or such a spec written in place.",
        one_or_many(either(TEXT, _INLINE)),
        required=True,
    ),
    "sizes": Key(
        "The numbers of training images. `all` is the whole training set.",
        one_or_many(either(NUMBER, choice(["all"]))),
        required=True,
    ),
    "seeds": Key("How many seeds, or a list of them. By default, 5.", one_or_many(NUMBER)),
    "steps": Key(
        "Optimiser steps in each run. By default, each trains until it has converged.", one_or_many(NUMBER)
    ),
    "learner": Key("By default, stochastic: the optimiser, on batches.", choice(LEARNERS)),
    "measure": Key(
        "What to follow in place of the knee: a list, or each with its summary.",
        either(one_or_many(choice(MEASURES)), named(choice(SUMMARIES)) | {"propertyNames": choice(MEASURES)}),
    ),
    "along": Key("The axis along which `measure` is followed. By default, size.", choice(AXES)),
    "batch": Key(
        "Images in each step; by default, 32. A mapping gives the batch size from each training size on.",
        either(NUMBER, named(NUMBER)),
    ),
    "optimiser": Key("By default, adam.", either(OPTIMISER_KEYS["name"].shape, record(OPTIMISER_KEYS))),
    "tolerances": Key(
        "How far below the full-data accuracy a knee may lie. By default, [0.01, 0.02].",
        one_or_many(TEXT),
    ),
    "accuracies": Key(
        "Test accuracies, such as 97%, for which to give the samples needed.", one_or_many(TEXT)
    ),
    "delta": Key("The probability that a guarantee fails. By default, 0.05.", NUMBER),
}
# As in `[600, 3,200]`. In `[100,200]` no comma has a space after it, and each ends a size.
_THOUSANDS = re.compile(r"\d{1,3},\d{3}\b")
_EXAMPLES = {
    "data": "digits",
    "networks": "[catalogue:digitnet-small]",
    "sizes": "[100, 300, 1000]",
}


@dataclass(frozen=True)
class SweptNetwork:
    name: str
    network: Network
    instance: Instance  # Of its class spec, so that what is trained is what is certified.
    place: Place  # In the sweep file.


@dataclass(frozen=True)
class Sweep:
    header: Header
    path: str
    data: DataSource
    networks: tuple[SweptNetwork, ...]
    sizes: dict[int | None, Place]  # None is the whole training set.
    seeds: tuple[int, ...]
    protocols: dict[int, Protocol]  # By the least size that each applies to.
    tolerances: tuple[float, ...]
    delta: float
    accuracies: tuple[float, ...]
    measures: tuple[str, ...] = ()

    def protocol(self, size: int) -> Protocol:
        return self.protocols[max(start for start in self.protocols if start <= size)]

    def batch(self, size: int) -> int:
        protocol = self.protocol(size)
        return protocol.batch if isinstance(protocol, Stochastic) else size

    def sizes_given(self, training_images: int) -> tuple[int, ...]:
        return tuple(sorted({size or training_images for size in self.sizes}))


def read_sweep(document: Mapping) -> Sweep:
    """One that measures learning curves."""
    fields = document.fields(KEYS)
    if "measure" in fields:
        raise fields["measure"].error("a sweep with `measure` has no learning curves", "use another sweep")
    for key in ("data", "steps"):
        if key in fields and not isinstance(fields[key], Scalar | Mapping):
            hint = "give one, with no brackets, or add for example `measure: test error`"
            raise fields[key].error(f"a list for `{key}` needs `measure`", hint)
    sweep = sweep_of(document, fields)
    if "along" in fields or not isinstance(sweep.protocol(0), Stochastic):
        key = "along" if "along" in fields else "learner"
        raise fields[key].error(f"`{key}` needs `measure`", "add for example `measure: test error`")
    if len(sweep.sizes) < 2:
        hint = f"as in `{_EXAMPLES['sizes']}`"
        raise fields["sizes"].error("a learning curve needs at least two sizes", hint)
    return sweep


def sweep_of(document: Mapping, fields: dict[str, Entry]) -> Sweep:
    document.require_keys(fields, _EXAMPLES)
    header = read_header(document, fields)
    data = relabelled(read_data_source(fields["data"], may_be_generated=True), fields)
    networks = read_networks(fields["networks"])
    sizes = _sizes(fields["sizes"])
    seeds = _seeds(fields["seeds"]) if "seeds" in fields else tuple(range(5))
    if len(networks) * len(sizes) * len(seeds) > MAX_RUNS:
        raise fields["sizes"].error(f"the sweep has more than {MAX_RUNS:,} runs", "use fewer sizes or seeds")
    batches = _batches(fields["batch"], sizes) if "batch" in fields else {0: DEFAULT_BATCH}
    protocols = {start: read_protocol(fields, batch) for start, batch in batches.items()}
    for swept in networks:
        for protocol in protocols.values():
            _require_fit(swept, protocol, sizes)
    if 1 in sizes and isinstance(protocols[0], UntilConverged):
        raise SpecError(sizes[1], "one sample leaves none for validation", "start at a larger size")
    tolerances = _tolerances(fields["tolerances"]) if "tolerances" in fields else (0.01, 0.02)
    delta = read_fraction(fields["delta"], "`delta`") if "delta" in fields else 0.05
    accuracies = _accuracies(fields["accuracies"]) if "accuracies" in fields else ()
    path = document.source.path
    return Sweep(header, path, data, networks, sizes, seeds, protocols, tolerances, delta, accuracies)


def _require_fit(swept: SweptNetwork, protocol: Protocol, sizes: dict[int | None, Place]) -> None:
    network = swept.network
    if isinstance(protocol, Stochastic):
        least = most = protocol.batch
    elif None in sizes:
        raise SpecError(sizes[None], "this learner takes all N samples at once", "give N as a number")
    elif network.outputs != 1 or (isinstance(protocol, LeastNorm) and type(network.layers[-1]) is not Linear):
        raise SpecError(
            swept.place, "this learner needs a network with one output", "end it with `linear: 1`"
        )
    else:
        least, most = min(filter(None, sizes)), max(filter(None, sizes))
    if most * sum(map(math.prod, network.shapes)) > MAX_UNITS:
        message = f"one batch has more than {MAX_UNITS:,} units in this network"
        raise SpecError(swept.place, message, "make the batch or the network smaller")
    if isinstance(protocol, GradientDescent) and most * network.parameters > MAX_TANGENT_NUMBERS:
        message = f"gradient descent needs size times W at most {MAX_TANGENT_NUMBERS:,}, to choose its rate"
        raise SpecError(swept.place, message, "make the sizes or the network smaller")
    if least == 1 and any(isinstance(layer, BatchNorm) for layer in network.layers):
        raise SpecError(swept.place, "a batch norm cannot train on one sample", "make the batch larger")


def read_networks(entry: Entry) -> tuple[SweptNetwork, ...]:
    """A spec with a list of constants gives one network for each value."""
    found: dict[str, SweptNetwork] = {}
    for number, item in enumerate(read_items(entry, "`networks`"), 1):
        document = item if isinstance(item, Mapping) else linked_document(item.scalar("a network"))
        if not document.has("network"):
            hint = "it needs `network:`, and under that `input` and `layers`"
            raise item.error("this is not a network spec", hint)
        for instance in read_fixed_instances(document):
            if document is item and not document.has("name"):
                instance = replace(instance, header=replace(instance.header, name=f"Network {number}"))
            name = instance_title(instance.header.name, instance.constants)
            network = cast(Network, instance.family)
            if name in found:
                raise item.error(f"two networks are called `{name}`", "give each its own `name`")
            if network.parameters > MAX_PARAMETERS:
                raise item.error(f"the network has over {MAX_PARAMETERS:,} parameters", "make it smaller")
            found[name] = SweptNetwork(name, network, instance, item.place)
    return tuple(found.values())


def linked_document(link: Scalar) -> Mapping:
    return read_document(linked_file(link))


def _sizes(entry: Entry) -> dict[int | None, Place]:
    sizes: dict[int | None, Place] = {}
    for item in read_items(entry, "`sizes`"):
        if _THOUSANDS.match(item.source.text, item.offset) and ", " in item.place.text:
            raise item.error("YAML cuts this number at the comma", "write 3200 or 3_200, with no comma")
        is_all = item.scalar("a size").text.strip().lower() == "all"
        size = None if is_all else read_whole(item, "a size", 1, 10**9)
        if size in sizes:
            raise item.error("this size is given twice", "keep one")
        sizes[size] = item.place
    return sizes


def _seeds(entry: Entry) -> tuple[int, ...]:
    if isinstance(entry, Scalar):
        return tuple(range(read_whole(entry, "the number of seeds", 1, MAX_SEEDS)))
    seeds = [read_whole(item, "a seed", 0, 2**32 - 1) for item in read_items(entry, "`seeds`")]
    if not len(set(seeds)) == len(seeds) <= MAX_SEEDS:
        raise entry.error(f"the seeds must differ, and be at most {MAX_SEEDS:,}", "as in `[0, 1, 2]`")
    return tuple(sorted(seeds))


def _batches(entry: Entry, sizes: dict[int | None, Place]) -> dict[int, int]:
    if not isinstance(entry, Mapping):
        return {0: read_whole(entry, "`batch`", 1, MAX_BATCH)}
    batches = {
        read_whole(start, "a size", 0, 10**9): read_whole(batch, "a batch size", 1, MAX_BATCH)
        for start, batch in entry.pairs
    }
    least = min(filter(None, sizes), default=1)  # `all` could be any number.
    if len(batches) < len(entry.pairs) or min(batches, default=math.inf) > least:
        hint = "`{0: 20, 6000: 256}` is 20 below 6,000 images, and 256 from there on"
        raise entry.error("`batch` must give one batch size for each training size", hint)
    return batches | {0: batches[min(batches)]}


def _accuracies(entry: Entry) -> tuple[float, ...]:
    accuracies = sorted({read_fraction(item, "an accuracy") for item in read_items(entry, "`accuracies`")})
    if len(accuracies) > MAX_ACCURACIES:
        raise entry.error(f"there are more than {MAX_ACCURACIES} accuracies", "give fewer")
    return tuple(accuracies)


def _tolerances(entry: Entry) -> tuple[float, ...]:
    tolerances = sorted({read_fraction(item, "a tolerance") for item in read_items(entry, "`tolerances`")})
    if not 2 <= len(tolerances) <= 10:
        hint = "a knee depends on its tolerance, so state several, as in `[0.01, 0.02]`"
        raise entry.error("give from 2 to 10 different tolerances", hint)
    return tuple(tolerances)
