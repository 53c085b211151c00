"""Which pictures are to be compared: listed pairs, or every pair of labelled pictures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from appliance.errors import InputError
from appliance.images.footage import pictures_among
from appliance.table import YES_OR_NO, Table, read_table
from engines.frame import Floats
from rules.typed import as_word

MOST_PAIRS = 100_000_000
_MOST_GROUPS = 200
_LISTED, _LABELLED = ("path_a", "path_b", "same"), ("path", "identity")
_IS_PORTRAIT = {
    **dict.fromkeys(["portrait", "document", "printed", "chip"], True),
    **dict.fromkeys(["live", "selfie", "camera"], False),
}


@dataclass(frozen=True, eq=False)
class PairSet:
    source: Path
    paths: list[Path]
    people: Floats  # a number for each picture's person
    a: Floats  # for each pair, the picture that takes the portrait's place
    b: Floats
    same: Floats
    labels: Mapping[str, Sequence[str]]
    is_listed: bool  # then its labels are of pairs, and otherwise of pictures
    has_domains: bool  # every `a` is a portrait, and every `b` a live face

    def groups(self, column: str) -> Iterator[tuple[str, Floats]]:
        """Each value of a label, and the pairs in which both pictures have it."""
        if as_word(column) not in self.labels:
            choice = f"Choose from {', '.join(self.labels)}" if self.labels else "It has no labels"
            raise InputError(f"no column `{column}` to break down by. {choice}.", self.source)
        values = np.array([as_word(cell) for cell in self.labels[as_word(column)]])
        if len(distinct := np.unique(values).tolist()) > _MOST_GROUPS:
            raise InputError(f"`{column}` has more than {_MOST_GROUPS} values.", self.source)
        for value in distinct:
            has_it = values == value
            yield value or "(empty)", has_it if self.is_listed else has_it[self.a] & has_it[self.b]


def _listed(table: Table) -> PairSet:
    """Pictures that are linked by pairs of the same person are taken for one person."""
    same = np.array(table.choices("same", YES_OR_NO, "Write 1 or 0"))
    sides = table.files("path_a"), table.files("path_b")
    numbers = {path: at for at, path in enumerate(dict.fromkeys([*sides[0], *sides[1]]))}
    a, b = (np.array([numbers[path] for path in side], np.int32) for side in sides)
    links = coo_array((same[same], (a[same], b[same])), shape=(len(numbers),) * 2)
    people = connected_components(links, directed=False)[1]
    labels = {name: cells for name, cells in table.columns.items() if name not in _LISTED}
    return PairSet(table.path, list(numbers), people, a, b, same, labels, True, True)


def every_pair(
    source: Path,
    paths: list[Path],
    identities: Sequence[str],
    labels: Mapping[str, Sequence[str]],
    is_portrait: Sequence[bool] | None = None,
) -> PairSet:
    """Of each portrait with each live face; or, where that is not known, of any two pictures."""
    numbers = np.arange(len(paths), dtype=np.int32)
    if is_portrait is None:
        firsts, partners = numbers, [numbers[at + 1 :] for at in numbers]
    else:
        firsts = numbers[np.array(is_portrait)]
        partners = [np.setdiff1d(numbers, firsts)] * len(firsts)
    counts = [len(each) for each in partners]
    if not sum(counts):
        needed = "two pictures" if is_portrait is None else "a `portrait` and a `live` row"
        raise InputError(f"nothing to compare. That takes {needed}.", source)
    if sum(counts) > MOST_PAIRS:
        raise InputError(f"{sum(counts):,} pairs. Give at most {MOST_PAIRS:,}.", source)
    a, b = np.repeat(firsts, counts), np.concatenate(partners)
    people = np.unique(identities, return_inverse=True)[1].astype(np.int32)
    same = people[a] == people[b]
    return PairSet(source, paths, people, a, b, same, labels, False, is_portrait is not None)


def _labelled(table: Table) -> PairSet:
    paths, first_lines = table.files("path"), dict[Path, int]()
    for line, path in zip(table.lines, paths, strict=True):
        if first_lines.setdefault(path, line) != line:
            cause = f"line {line} names the picture of line {first_lines[path]}. Remove one."
            raise InputError(cause, table.path)
    is_portrait = None
    if "kind" in table.columns:
        is_portrait = table.choices("kind", _IS_PORTRAIT, "Write portrait or live")
    labels = {name: cells for name, cells in table.columns.items() if name != "path"}
    return every_pair(table.path, paths, table.filled("identity"), labels, is_portrait)


def read_pair_set(source: Path) -> PairSet:
    if not source.is_dir():
        table = read_table(source, _LISTED, _LABELLED)
        return _listed(table) if table.columns.keys() >= set(_LISTED) else _labelled(table)
    folders = sorted(path for path in source.glob("[!._]*") if path.is_dir())
    owned = [(path, each.name) for each in folders for path in pictures_among(each.rglob("*"))]
    if not owned:
        raise InputError(
            "give a CSV, or a folder with a folder of pictures for each person.", source
        )
    if loose := pictures_among(source.iterdir()):
        raise InputError("it is in no person's folder. Move it into one, or out.", loose[0])
    identities = [name for _, name in owned]
    return every_pair(source, [path for path, _ in owned], identities, {"identity": identities})
