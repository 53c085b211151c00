"""A presentation's frames, from pictures, a folder or a video. They are decoded one at a time."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import cv2

from appliance.errors import InputError
from appliance.images import limits
from appliance.images.decode import decode
from appliance.images.encode import jpeg
from appliance.images.file import ImageFile
from engines.frame import Frame

_PICTURE_SUFFIXES = re.compile(
    r"\.(jpe?g|jfif|png|tiff?|webp|bmp|gif|jp2|hei[cf]|avif|p[pg]m)", re.I
)
_VIDEO_SUFFIXES = re.compile(r"\.(mp4|m4v|mov|avi|mkv|webm|mpe?g|wmv|3gp|mts)", re.I)


class Footage(Protocol):
    @property
    def depth(self) -> ImageFile | None: ...

    def frames(self) -> Iterator[Frame]: ...

    def contents(self) -> list[bytes]:
        """Each frame as an image file, which is how a daemon takes it."""


def spread[T](items: Sequence[T], most: int = limits.EXAMINED_FRAMES) -> list[T]:
    count = min(len(items), most)
    return [items[index * len(items) // count] for index in range(count)]


@dataclass(frozen=True)
class Stills:
    files: Sequence[ImageFile | Path]
    depth: ImageFile | None = None

    @classmethod
    def of(cls, files: Sequence[ImageFile | Path], depth: ImageFile | None = None) -> "Stills":
        limits.check_frame_count(len(files))
        return cls(spread(files), depth)

    def _read(self) -> Iterator[ImageFile]:
        return (ImageFile.read(file) if isinstance(file, Path) else file for file in self.files)

    def frames(self) -> Iterator[Frame]:
        return map(decode, self._read())

    def contents(self) -> list[bytes]:
        return [file.data for file in self._read()]


@dataclass(frozen=True)
class Video:
    path: Path
    depth: ImageFile | None = None

    def contents(self) -> list[bytes]:
        return [jpeg(frame.pixels) for frame in self.frames()]

    def frames(self) -> Iterator[Frame]:
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        # By descriptor: FFmpeg could take a name for an address, and OpenCV crashes on some names.
        file = self.path.open("rb")
        capture = cv2.VideoCapture(f"/dev/fd/{file.fileno()}", cv2.CAP_FFMPEG)
        try:
            area = capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
            if area > limits.PIXELS or not capture.grab():
                raise InputError("not a readable video. Record it again, as MP4.", self.path)
            count = min(max(capture.get(cv2.CAP_PROP_FPS), 1) * limits.VIDEO_SECONDS, limits.FRAMES)
            stated = capture.get(cv2.CAP_PROP_FRAME_COUNT)
            wanted = spread(range(int(min(count, stated) if stated >= 1 else count)))
            for number in range(wanted[-1] + 1):
                if number and not capture.grab():
                    break
                if number in wanted:
                    yield Frame(cv2.cvtColor(capture.retrieve()[1], cv2.COLOR_BGR2RGB))
        finally:
            capture.release()
            file.close()


def pictures_among(paths: Iterable[Path]) -> list[Path]:
    return sorted(
        path
        for path in paths
        if _PICTURE_SUFFIXES.fullmatch(path.suffix) and not path.name.startswith(".")
    )


def is_video(path: Path) -> bool:
    return bool(_VIDEO_SUFFIXES.fullmatch(path.suffix))


def _pictures_in(folder: Path) -> list[Path]:
    if not (pictures := pictures_among(folder.iterdir())):
        raise InputError("no pictures in this folder. Give frames, or a video file.", folder)
    return pictures


def footage_from(paths: Sequence[Path], depth_path: Path | None = None) -> Footage:
    depth = ImageFile.read(depth_path) if depth_path else None
    for path in paths:
        if not path.exists():
            raise InputError("no such file or folder.", path)
        if path.is_file() and is_video(path):
            if len(paths) > 1:
                raise InputError("a video is a whole presentation. Give it on its own.", path)
            return Video(path, depth)
    return Stills.of(
        [p for path in paths for p in (_pictures_in(path) if path.is_dir() else [path])], depth
    )
