"""The warp kernel against OpenCV."""

import cv2
import numpy as np
import pytest

from engines import geometry
from engines.frame import Frame, View
from tests.gpu.support import mirror, on_cpu, on_gpu


def picture(rng, width, height):
    return Frame(
        cv2.GaussianBlur(rng.integers(256, size=(height, width, 3), dtype="u1"), (3, 3), 0)
    )


def gaps(model, views):
    with on_gpu(model) as engine:
        results = zip(engine.run(views), on_cpu(model).run(views), strict=True)
        return np.array([np.abs(ours["y"] - theirs["y"]) for ours, theirs in results])


@pytest.mark.parametrize("antialias", [True, False])
@pytest.mark.parametrize("border", ["black", "edge"])
@pytest.mark.parametrize("channels", ["rgb", "bgr", "grey"])
def test_any_view_is_within_rounding_of_opencv(tmp_path, channels, border, antialias):
    rng, views = np.random.default_rng(4), []
    model = mirror(tmp_path, channels=channels, border=border, antialias=antialias)
    for width, height in [(33, 21), (101, 77), (640, 480), (1283, 721), (1999, 1501)]:
        frame = picture(rng, width, height)
        for turns in range(4):
            quad = np.roll(frame.corners + rng.normal(0, 0.1, (4, 2)) * frame.size, turns, axis=0)
            views.append(View(frame, geometry.between(geometry.corners(70, 45), quad)))
        views.append(View(frame, geometry.letterbox(frame.corners, (70, 45))))
    found = gaps(model, views)
    # OpenCV rounds at each halving, and the kernel once.
    assert found.max() <= (2 if antialias else 1)
    assert found.mean() < (0.35 if antialias else 0.01)


def test_a_plain_crop_is_exact_and_channels_first(tmp_path):
    pixels = np.random.default_rng(0).integers(256, size=(64, 96, 3), dtype=np.uint8)
    with on_gpu(mirror(tmp_path, channels="bgr")) as engine:
        [outputs] = engine.run([View(Frame(pixels), geometry.translation(5, 7))])
    assert np.array_equal(-outputs["y"], pixels[7:52, 5:75, ::-1].transpose(2, 0, 1))


@pytest.mark.parametrize("size", [(1, 1), (1, 900), (900, 1), (3, 2)])
@pytest.mark.parametrize("border", ["black", "edge"])
def test_a_sliver_of_a_frame_is_halved_as_opencv_halves_it(tmp_path, size, border):
    frame = picture(np.random.default_rng(1), *size)
    views = [View(frame, geometry.scaling(scale)) for scale in (0.05, 1, 3, 13, 4000)]
    assert gaps(mirror(tmp_path, border=border), views).max() <= 2


def test_a_view_far_outside_the_frame_or_across_its_horizon_reads_nothing_beyond_it(tmp_path):
    white = Frame(np.full((40, 60, 3), 255, np.uint8))
    horizon = np.array([[1, 0, 0], [0, 1, 0], [-1 / 20.5, 0, 1]])
    views = [View(white, t) for t in (geometry.translation(-1e12, 3e9), horizon)]
    with on_gpu(mirror(tmp_path, border="edge", antialias=False)) as engine:
        assert all((outputs["y"] == -255).all() for outputs in engine.run(views))
