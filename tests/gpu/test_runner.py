"""Buffers, streams and graph replay."""

import gc
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest

from engines import geometry
from engines.errors import EngineError
from engines.frame import Frame, View
from tests.gpu.support import mirror, on_gpu

OUT_OF_MEMORY, ILLEGAL_ADDRESS = 2, 700


def flat(value, width=80, height=50):
    return View(Frame(np.full((height, width, 3), value, np.uint8)), np.eye(3))


def shades(results):
    return [np.unique(-outputs["y"]).tolist() for outputs in results]


@pytest.mark.parametrize("views", [0, 1, 4, 5, 6, 13])
def test_any_number_of_views_comes_back_in_order(tmp_path, views):
    with on_gpu(mirror(tmp_path)) as engine:
        assert engine.batch == 5
        assert shades(engine.run([flat(n) for n in range(views)])) == [[n] for n in range(views)]


def test_a_replay_sees_the_new_frame_and_leaves_earlier_outputs_alone(tmp_path):
    with on_gpu(mirror(tmp_path)) as engine:
        # Each frame dies before the next is made, which may then get its address and its slot.
        results = [engine.run([flat(n)])[0] for n in range(200)]
    assert shades(results) == [[n] for n in range(200)]


def test_a_frame_of_many_chunks_and_with_strides_arrives_whole(tmp_path):
    pixels = np.random.default_rng(0).integers(256, size=(3000, 2400, 3), dtype=np.uint8)[::-1]
    frame, rows = Frame(pixels), range(0, 2955, 45)
    with on_gpu(mirror(tmp_path)) as engine:
        results = engine.run([View(frame, geometry.translation(2330, row)) for row in rows])
    seen = np.concatenate([-outputs["y"] for outputs in results], axis=1)
    assert np.array_equal(seen.transpose(1, 2, 0), pixels[: seen.shape[1], 2330:])


def test_another_thread_can_run_and_close_an_engine(tmp_path):
    engine = on_gpu(mirror(tmp_path))
    with ThreadPoolExecutor(1) as pool:
        assert shades(pool.submit(engine.run, [flat(9)]).result()) == [[9]]
    with ThreadPoolExecutor(1) as pool:
        pool.submit(engine.close).result()
    engine.close()
    with pytest.raises(EngineError, match="closed"):
        engine.run([flat(9)])


def test_one_engine_closes_and_another_goes_on(tmp_path):
    view = flat(7)
    with on_gpu(mirror(tmp_path, "outline")) as second:
        with on_gpu(mirror(tmp_path)) as first:
            first.run([view])
        assert shades(second.run([view])) == [[7]]


def test_a_frame_that_is_not_rgb_is_refused(tmp_path):
    with on_gpu(mirror(tmp_path)) as engine, pytest.raises(EngineError, match="three channels"):
        engine.run([View(Frame(np.zeros((50, 80), np.uint8)), np.eye(3))])


def test_a_frame_is_uploaded_once_for_every_model_and_a_batch_is_one_launch(tmp_path, simulator):
    views = [flat(n) for n in range(5)]
    with on_gpu(mirror(tmp_path)) as first, on_gpu(mirror(tmp_path, "liveness_near")) as second:
        names = [b"cuGraphLaunch", b"cuLaunchKernel"]
        before = [simulator.simulator_uploaded_bytes(), *map(simulator.simulator_calls, names)]
        for engine in (first, second, first):
            engine.run(views)
        after = [simulator.simulator_uploaded_bytes(), *map(simulator.simulator_calls, names)]
    assert np.subtract(after, before).tolist() == [5 * 80 * 50 * 3, 3, 0]


def test_dead_frames_give_their_memory_to_later_ones(tmp_path, simulator):
    with on_gpu(mirror(tmp_path)) as engine:
        engine.run([flat(n) for n in range(5)])
        allocations = simulator.simulator_calls(b"cuMemAlloc")
        for _ in range(20):
            engine.run([flat(n) for n in range(5)])
        assert simulator.simulator_calls(b"cuMemAlloc") == allocations
        engine.run([flat(1, 5000, 4000) for _ in range(5)])
        engine.run([flat(1)])
        assert simulator.simulator_device_bytes() < 140 << 20


def test_whichever_call_fails_it_is_an_error_and_nothing_leaks(tmp_path, simulator):
    model, view = mirror(tmp_path), flat(3)
    gc.collect()
    for nth in count(1):
        before, engine = simulator.simulator_objects(), None
        simulator.simulator_fail(nth, OUT_OF_MEMORY)
        try:
            engine = on_gpu(model)
            results = engine.run([view])
        except EngineError as error:
            assert "CUDA_ERROR_OUT_OF_MEMORY" in str(error)
            results = None
        has_failed = not simulator.simulator_fail(0, 0)
        if engine:
            engine.close()
        gc.collect()
        assert simulator.simulator_objects() == before, nth
        assert (results is None) == has_failed
        if not has_failed:
            break
    assert nth > 40
    assert shades(results) == [[3]]


@pytest.mark.parametrize(("status", "is_lost"), [(OUT_OF_MEMORY, False), (ILLEGAL_ADDRESS, True)])
def test_only_a_fault_that_spoils_the_context_loses_the_engine(
    tmp_path, simulator, status, is_lost
):
    with on_gpu(mirror(tmp_path)) as engine:
        simulator.simulator_fail(2, status)
        with pytest.raises(EngineError, match="cuMemAlloc failed"):
            engine.run([flat(1)])
        assert engine.is_lost == is_lost
        assert is_lost or shades(engine.run([flat(2)])) == [[2]]
