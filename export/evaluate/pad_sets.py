"""Labelled presentations: from a CSV of scores or of files, or from folders."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from appliance.errors import InputError
from appliance.images.footage import is_video, pictures_among
from appliance.table import YES_OR_NO, Table, read_table
from engines.frame import Floats
from rules.typed import as_word

_IDIAP = ("is_bonafide", "attack_type", "score")
_IS_ATTACK = {
    **dict.fromkeys(["bona_fide", "bonafide", "live", "real", "genuine"], False),
    **dict.fromkeys(["attack", "attacks", "spoof", "fake"], True),
}
_SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "devel", "development", "val", "validation"], "dev"),
    **dict.fromkeys(["test", "eval", "evaluation"], "test"),
}
_CONDITIONS = ("session", "camera", "instrument")
_OULU_NAME = re.compile(r"([1-6])_([1-3])_([0-9]{1,2})_([1-5])")
# By the last digit of a file's name.
_OULU_SPECIES = {"1": "", "2": "print", "3": "print", "4": "replay", "5": "replay"}
_OULU_LAST_SUBJECTS = {"train": 20, "dev": 35, "test": 99}


@dataclass(frozen=True, eq=False)
class PadSet:
    source: Path
    species: Floats  # empty for bona fide
    # Any of subject, split, session, camera and instrument.
    labels: Mapping[str, Floats]
    footage: Sequence[Sequence[Path]] = ()  # each a picture, a video, a folder or some frames
    scores: Floats | None = None  # NaN where there was no response
    is_higher_live: bool = False
    references: Sequence[Path | None] = ()  # the portraits that attacks aim at
    matches: Floats | None = None  # 1 where the face matched that portrait, NaN where not known

    @property
    def is_attack(self) -> Floats:
        return np.asarray(self.species != "")

    def require_files(self) -> None:
        if not self.footage:
            raise InputError(
                "this needs a `path` for each presentation, and no `score`.", self.source
            )

    def label(self, name: str, purpose: str) -> Floats:
        if name not in self.labels:
            raise InputError(f"{purpose} needs a `{name}` for each presentation.", self.source)
        return self.labels[name]


def _from_table(table: Table) -> PadSet:
    columns, is_idiap = table.columns, "label" not in table.columns
    if is_idiap:
        is_attack = ~np.array(table.choices("is_bonafide", YES_OR_NO, "Write True or False"))
    else:
        is_attack = np.array(table.choices("label", _IS_ATTACK, "Write bona_fide or attack"))
    named = next((table.words(n) for n in ("species", "attack_type") if n in columns), [""])
    given = np.broadcast_to(["attack" if n in ("", "none") else n for n in named], len(table.lines))
    species = np.where(is_attack, given, "")
    if len(
        odd := np.flatnonzero(~np.array(is_attack) & np.isin(given, list({*species} - {"attack"})))
    ):
        cause = f"line {table.lines[odd[0]]} is bona fide, and has the species {given[odd[0]]}."
        raise InputError(cause, table.path)
    labels = {name: np.array(table.words(name)) for name in _CONDITIONS if name in columns}
    if subject := next((n for n in ("subject", "identity", "claimed_id") if n in columns), None):
        labels["subject"] = np.array(table.filled(subject))
    if "split" in columns:
        labels["split"] = np.array(table.choices("split", _SPLITS, "Write train, dev or test"))
    if "score" in columns:
        known = YES_OR_NO | {"": np.nan}
        matches = table.choices("match", known, "Write 1 or 0") if "match" in columns else None
        scores = np.array(table.numbers("score"))
        matched = None if matches is None else np.array(matches, float)
        return PadSet(table.path, species, labels, (), scores, is_idiap, matches=matched)
    references: list[Path | None] = []
    if "reference" in columns:
        advice = "Name a portrait's file, or leave it empty"
        references = table.parsed("reference", lambda c: table.file(c) if c else None, advice)
    footage = [[path] for path in table.files("path")]
    return PadSet(table.path, species, labels, footage, references=references)


def _oulu(source: Path, videos: Sequence[Path]) -> PadSet:
    """Named Phone_Session_User_File."""
    phones, sessions, users, files = np.array([path.stem.split("_") for path in videos]).T
    splits = [
        next(split for split, last in _OULU_LAST_SUBJECTS.items() if int(user) <= last)
        for user in users
    ]
    labels = {
        "camera": phones,
        "session": sessions,
        "subject": users.astype(int).astype(str),
        "instrument": np.where(np.isin(files, ["2", "4"]), "1", "2"),
        "split": np.array(splits),
    }
    species = np.array([_OULU_SPECIES[file] for file in files])
    return PadSet(source, species, labels, [[path] for path in videos])


def _filed(source: Path, files: Sequence[Path]) -> Iterator[tuple[Path, str, str]]:
    """Each file under [SUBJECT/]bona_fide/ or [SUBJECT/]attack/[SPECIES/], with what those say."""
    for path in files:
        folders = [as_word(part) for part in path.relative_to(source).parts[:-1]]
        at = next((at for at, name in enumerate(folders) if name in _IS_ATTACK), None)
        if at is None:
            raise InputError("it is under neither a bona_fide nor an attack folder.", path)
        species = [*folders[at + 1 :], "attack"][0] if _IS_ATTACK[folders[at]] else ""
        yield path, species, "/".join(folders[:at])


def _from_folder(source: Path) -> PadSet:
    found = [p for p in source.rglob("*") if not re.search(r"(^|/)\.", str(p.relative_to(source)))]
    videos = sorted(filter(is_video, found))
    is_filed = any(as_word(path.name) in _IS_ATTACK for path in found)
    if videos and not is_filed and all(_OULU_NAME.fullmatch(path.stem) for path in videos):
        return _oulu(source, videos)
    if not (filed := list(_filed(source, sorted([*videos, *pictures_among(found)])))):
        raise InputError("no pictures or videos in this folder.", source)
    paths, species, subjects = zip(*filed, strict=True)
    labels = {"subject": np.array(subjects)} if all(subjects) else {}
    return PadSet(source, np.array(species), labels, [[path] for path in paths])


def read_pad_set(source: Path) -> PadSet:
    if source.is_dir():
        return _from_folder(source)
    return _from_table(read_table(source, ("label", "score"), ("label", "path"), _IDIAP))


def with_development(test: PadSet, dev: PadSet) -> PadSet:
    """One set, split as the two were."""
    if "split" in test.labels or (test.scores is None) != (dev.scores is None):
        cause = "--dev goes with a set of its own kind, scores or files, that has no `split`."
        raise InputError(cause, dev.source)
    if dev.source.samefile(test.source) or dev.is_higher_live != test.is_higher_live:
        raise InputError("--dev must be another set, with the same columns.", dev.source)
    counts, both = (len(test.species), len(dev.species)), test.labels.keys() & dev.labels.keys()
    labels = {name: np.concatenate([test.labels[name], dev.labels[name]]) for name in both}
    return PadSet(
        test.source,
        np.concatenate([test.species, dev.species]),
        labels | {"split": np.repeat(["test", "dev"], counts)},
        [*test.footage, *dev.footage],
        None if test.scores is None or dev.scores is None else np.append(test.scores, dev.scores),
        test.is_higher_live,
        [*test.references, *[None] * counts[1]] if test.references else (),
        None if test.matches is None else np.append(test.matches, np.full(counts[1], np.nan)),
    )
