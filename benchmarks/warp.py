"""The warp kernel against OpenCV plus an upload of its result. It needs a card, and no TensorRT."""

from contextlib import ExitStack

import numpy as np
from cuda.bindings import driver as cu

from benchmarks.data import median_ms
from bordergate.output import say, table
from engines import geometry
from engines.cuda import driver, warp
from engines.cuda.device import Device, first_gpu
from engines.cuda.driver import call
from engines.engine import render_input
from engines.frame import Frame, View
from engines.pack import OWN_PACK, Input, read_pack

SIZES = [(640, 480), (1920, 1080), (3840, 2160)]


def times_ms(device: Device, stack: ExitStack, size: tuple[int, int], wanted: Input) -> list[float]:
    pixels = np.random.default_rng(0).integers(256, size=(size[1], size[0], 3), dtype=np.uint8)
    transform = geometry.letterbox(geometry.corners(*size), wanted.size)
    stream = driver.stream(stack)
    planes = driver.pinned_array(stack, wanted.shape[1:], np.float32)
    jobs = driver.pinned_array(stack, (1,), warp.JOB)
    target, device_jobs = (driver.device_memory(stack, array.nbytes) for array in (planes, jobs))

    def opencv(frame: Frame) -> None:
        render_input(View(frame, transform), wanted, planes)
        call(cu.cuMemcpyHtoDAsync, target, planes.ctypes.data, planes.nbytes, stream)
        call(cu.cuStreamSynchronize, stream)

    def kernel(frame: Frame) -> None:
        [address] = device.uploads.addresses([frame], stream)
        jobs[0] = warp.job(View(frame, transform), address, wanted)
        call(cu.cuMemcpyHtoDAsync, device_jobs, jobs.ctypes.data, jobs.nbytes, stream)
        warp.launch(device.warp_kernel, device_jobs, target, 1, wanted, stream)
        call(cu.cuStreamSynchronize, stream)

    seen = Frame(pixels)
    works = (
        lambda: opencv(Frame(pixels)),
        lambda: kernel(Frame(pixels)),
        lambda: opencv(seen),
        lambda: kernel(seen),
    )
    return [median_ms(work, 30) for work in works]


def main() -> None:
    say(f"{first_gpu().name}. Median ms from pixels on the host to an input on the device.")
    rows = []
    with Device.shared() as device, ExitStack() as stack:
        for size in SIZES:
            for role, model in read_pack(OWN_PACK).items():
                found = times_ms(device, stack, size, model.entry.input)
                rows.append([f"{size[0]}×{size[1]}", role, *(f"{ms:.2f}" for ms in found)])
    table(
        ["Frame", "Input of", "New frame: OpenCV", "Kernel", "Seen before: OpenCV", "Kernel"], rows
    )


if __name__ == "__main__":
    main()
