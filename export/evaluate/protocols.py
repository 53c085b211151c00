"""OULU-NPU's four protocols: who and what is trained on, and what is held out for the test."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from appliance.errors import InputError
from engines.frame import Floats
from export.evaluate.pad_sets import PadSet

# What each protocol holds out.
PROTOCOLS = {1: ("session",), 2: ("attack",), 3: ("camera",), 4: ("session", "attack", "camera")}
# OULU-NPU's subjects: 20 to train on, 15 for development and 20 for the test.
_SHARES = np.array([20, 35]) / 55
_MOST_FOLDS = 200


@dataclass(frozen=True, eq=False)
class Fold:
    """Masks over a set. `seen` and `unseen` are both of the test's subjects."""

    held_out: str
    train: Floats
    dev: Floats
    seen: Floats
    unseen: Floats


@dataclass(frozen=True, eq=False)
class _Condition:
    name: str
    seen: Floats
    unseen: Floats


def _in_order(values: Floats) -> list[str]:
    """With 10 after 9."""
    distinct: list[str] = np.unique(values).tolist()
    return sorted(distinct, key=lambda text: re.sub(r"[0-9]+", lambda n: n[0].zfill(20), text))


def splits(samples: PadSet, *, divides: bool) -> Floats:
    """As labelled. Otherwise all are for the test, unless the subjects are to be divided."""
    if "split" in samples.labels:
        split, subjects = samples.labels["split"], samples.labels.get("subject")
        if divides and subjects is not None:
            kinds = [set(subjects[split == name].tolist()) for name in ("train", "dev", "test")]
            if twice := kinds[0] & kinds[1] | kinds[0] & kinds[2] | kinds[1] & kinds[2]:
                cause = f"the subject {min(twice)} is in two splits. Keep each subject to one."
                raise InputError(cause, samples.source)
        return split
    if not divides:
        return np.full(len(samples.species), "test")
    distinct, numbers = np.unique(samples.label("subject", "Training"), return_inverse=True)
    if len(distinct) < 3:
        raise InputError("training needs three subjects or more.", samples.source)
    places = (np.random.default_rng(0).permutation(len(distinct)) + 0.5) / len(distinct)
    return np.array(["train", "dev", "test"])[np.searchsorted(_SHARES, places)][numbers]


def _in_turn(samples: PadSet, name: str) -> list[_Condition]:
    values = samples.label(name, "This protocol")
    if "" in (distinct := _in_order(values)) or len(distinct) < 2:
        cause = f"this protocol needs a {name} on every row, and two or more in all."
        raise InputError(cause, samples.source)
    return [_Condition(f"{name} {each}", values != each, values == each) for each in distinct]


def _attacks(samples: PadSet) -> list[_Condition]:
    """Each species' last printer or display; or, where those are not told apart, each species."""
    is_live, species = ~samples.is_attack, _in_order(samples.species[samples.is_attack])
    held, names = np.zeros_like(is_live), []
    if (instruments := samples.labels.get("instrument")) is not None:
        for each in species:
            *others, last = _in_order(instruments[samples.species == each])
            if others:
                held |= (samples.species == each) & (instruments == last)
                names.append(f"{each} {last}")
    if names:
        return [_Condition(", ".join(names), ~held, held | is_live)]
    if len(species) < 2:
        raise InputError("this protocol needs two species, or two instruments.", samples.source)
    return [_Condition(n, samples.species != n, is_live | (samples.species == n)) for n in species]


def _fold(split: Floats, conditions: Sequence[_Condition]) -> Fold:
    seen = np.all([each.seen for each in conditions], axis=0)
    unseen = np.all([each.unseen for each in conditions], axis=0)
    train, dev, test = (split == name for name in ("train", "dev", "test"))
    name = ", ".join(each.name for each in conditions)
    return Fold(name, train & seen, dev & seen, test & seen, test & unseen)


def whole(split: Floats) -> Fold:
    """Nothing is held out but the test's subjects."""
    return _fold(split, [_Condition("", split != "", split == "")])


def folds(samples: PadSet, split: Floats, protocol: int) -> Iterator[Fold]:
    choices = {
        "session": lambda: _in_turn(samples, "session")[-1:],
        "attack": lambda: _attacks(samples),
        "camera": lambda: _in_turn(samples, "camera"),
    }
    held_out = [choices[name]() for name in PROTOCOLS[protocol]]
    if np.prod([len(each) for each in held_out]) > _MOST_FOLDS:
        raise InputError(f"protocol {protocol} has more than {_MOST_FOLDS} folds.", samples.source)
    return (_fold(split, conditions) for conditions in product(*held_out))
