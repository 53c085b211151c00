"""Spoiled copies of a request that is admitted."""

import io
import random
from collections.abc import Callable
from datetime import date

import cv2
import numpy as np
from PIL import Image

from appliance.api.v1 import bordergate_pb2 as pb
from appliance.api.v1 import console_pb2 as console
from appliance.images.encode import jpeg
from export.synth import chips, travellers
from export.synth.pki import Signer
from export.synth.specimen import passport_page

_FORMATS = ("JPEG", "JPEG", "JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "JPEG2000", "AVIF", "PDF")


def spoiled(data: bytes, rng: random.Random) -> bytes:
    """Half of the changes fall in the first 700 bytes, where the headers are."""
    changed = bytearray(data)
    for _ in range(rng.choice((1, 1, 1, 2, 4, 16))):
        at = rng.randrange(min(len(changed), rng.choice((700, 2**30))) or 1)
        length = rng.choice((1, 2, 4, 64, 4000))
        match rng.choice(("flip", "flip", "flip", "noise", "edge", "drop", "repeat", "end")):
            case "flip" if changed:
                changed[at] ^= 1 << rng.randrange(8)
            case "noise":
                changed[at : at + length] = rng.randbytes(length)
            case "edge":
                changed[at : at + 2] = rng.choice((b"\0\0", b"\xff\xff", b"\x7f\xff", b"\x80\0"))
            case "drop":
                del changed[at : at + length]
            case "repeat":
                changed[at:at] = changed[at : at + length]
            case "end" if rng.random() < 0.3:
                del changed[at:]
    return bytes(changed)


def _saved_as(pixels: np.ndarray, form: str) -> bytes:
    Image.fromarray(pixels).save(file := io.BytesIO(), form, resolution=300)
    return file.getvalue()


class Mutants:
    def __init__(self, signer: Signer, seed: int) -> None:
        today, portrait = date.today(), travellers.holder_portrait()
        self.holder, self._rng = travellers.valid_holder(today), random.Random(seed)
        self._page = passport_page(self.holder, portrait)
        self._pages = {form: _saved_as(self._page, form) for form in _FORMATS}
        self._frame = jpeg(travellers.camera_frames(travellers.holder_photograph())[0])
        face = chips.dg2(chips.portrait_file(portrait))
        self.chip = chips.chip_files(self.holder.mrz, face, signer, today)
        self.kinds: dict[str, Callable[[], bytes]] = {
            "page_bytes": self._page_bytes,
            "page_pixels": self._page_pixels,
            "frame_bytes": self._frame_bytes,
            "chip_bytes": self._chip_bytes,
            "request_bytes": lambda: spoiled(self.original(), self._rng),
            "request_fields": self._request_fields,
        }

    def original(self, has_chip: bool = True, **changed: object) -> bytes:
        whole = {"documents": [self._pages["JPEG"]], "frames": [self._frame]}
        request = pb.VerifyRequest(**whole | {"chip": self.chip if has_chip else {}} | changed)
        return request.SerializeToString(deterministic=True)

    def _with_page(self, page: bytes) -> bytes:
        """Half have no chip, which would catch a misread that the reader let through."""
        return self.original(self._rng.random() < 0.5, documents=[page])

    def _page_bytes(self) -> bytes:
        return self._with_page(spoiled(self._pages[self._rng.choice(_FORMATS)], self._rng))

    def _page_pixels(self) -> bytes:
        """A patch of the MRZ is blanked, blackened, blurred, inverted, or filled with noise."""
        rng, page = self._rng, self._page.copy()
        height, width = page.shape[:2]
        x, y = rng.randrange(width), rng.randrange(height * 3 // 4, height)
        patch = page[y : y + rng.randint(2, 60), x : x + rng.randint(2, 120)]
        noise = np.random.default_rng(rng.getrandbits(32)).integers(0, 256, patch.shape)
        blurred = cv2.GaussianBlur(patch, (0, 0), rng.uniform(1, 6))
        patch[:] = rng.choice((255, 0, blurred, 255 - patch, noise))
        return self._with_page(jpeg(page))

    def _frame_bytes(self) -> bytes:
        part = self._rng.choice(("frames", "frames", "depth", "ultraviolet", "boarding_pass"))
        data = spoiled(self._frame, self._rng)
        return self.original(**{part: [data] if part == "frames" else data})

    def _chip_bytes(self) -> bytes:
        name = self._rng.choice([*self.chip, "EF_SOD.bin", "EF_SOD.bin"])
        return self.original(chip=self.chip | {name: spoiled(self.chip[name], self._rng)})

    def _request_fields(self) -> bytes:
        """Well-formed, with parts left out, repeated, or in each other's place."""
        rng, request = self._rng, pb.VerifyRequest.FromString(self.original())
        parts = [b"", self._frame, *self._pages.values(), *self.chip.values()]
        name = rng.choice([each.name for each in request.DESCRIPTOR.fields])
        if name == "chip":
            file = rng.choice([*self.chip, "DG2", "dg1.bin", "../EF.SOD", "DG99", ""])
            request.chip[file] = rng.choice(parts)
            if rng.random() < 0.4:
                del request.chip[file]
        elif name == "clone_check":
            request.clone_check = rng.choice((-1, 1, 2, 3, 4, 5, 99))
        elif name in ("documents", "frames"):
            getattr(request, name)[:] = rng.choices(parts, k=rng.choice((0, 1, 1, 2)))
        else:
            setattr(request, name, rng.choice(parts))
        return request.SerializeToString(deterministic=True)

    def other_call(self) -> tuple[str, bytes]:
        search = console.AuditQuery(kind="door", transaction="0a", first_day="2030-06-15", before=9)
        call, request = self._rng.choice(
            [
                ("Lane/Examine", pb.ExamineRequest(template="statement", documents=[b"\xff\xd8"])),
                ("Console/SearchAudit", search),
                ("Console/SearchAudit", console.AuditQuery(document="L898902C3", officer="a b")),
                (
                    "Console/Rule",
                    console.Ruling(case_id="a", decision="admit", reason="unit_fault"),
                ),
                ("Console/GetCase", console.CaseRequest(case_id="0a1b")),
            ]
        )
        return call, spoiled(request.SerializeToString(), self._rng)
