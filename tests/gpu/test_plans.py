"""When a plan is kept, and when it is built again."""

import hashlib

import pytest
import tensorrt

from engines.errors import EngineError
from tests.gpu.support import mirror, on_gpu


@pytest.fixture
def model(tmp_path):
    model = mirror(tmp_path)
    tensorrt.builds.clear()
    on_gpu(model).close()
    return model


def plans(model):
    return list(model.folder.glob("engines/*.plan"))


def test_a_sound_plan_is_built_once(model):
    on_gpu(model).close()
    assert len(tensorrt.builds) == 1


def foreign(_):
    return hashlib.sha256(b"9.0\n").digest() + b"9.0\n"


@pytest.mark.parametrize(
    "spoil", [lambda d: b"", lambda d: d[:-9], lambda d: d[:-1] + b"?", foreign]
)
def test_a_damaged_plan_is_rebuilt_from_the_timing_cache(model, spoil):
    [path] = plans(model)
    sound = path.read_bytes()
    path.write_bytes(spoil(sound))
    on_gpu(model).close()
    assert tensorrt.builds == [b"", b"timed "]
    assert path.read_bytes() == sound


def test_another_tensorrt_replaces_the_plan_and_the_timing_cache(model, monkeypatch):
    old = plans(model)
    monkeypatch.setattr(tensorrt, "__version__", "11.4.0.106")
    on_gpu(model).close()
    assert tensorrt.builds == [b"", b""]
    assert len(plans(model)) == 1
    assert plans(model) != old


def test_another_gpu_replaces_the_plan(model, monkeypatch, simulator):
    monkeypatch.setenv("SIMULATED_GPU", "Thor")
    on_gpu(model).close()
    assert len(tensorrt.builds) == 2


def test_another_model_gets_a_plan_of_its_own(model):
    with on_gpu(mirror(model.folder, width=32)) as engine:
        assert engine.size == (32, 45)
    assert len(plans(model)) == 2


def test_a_sound_plan_does_not_excuse_a_damaged_model(model):
    (model.folder / model.entry.file).write_bytes(b"")
    with pytest.raises(EngineError, match="damaged"):
        on_gpu(model)


def test_an_old_tensorrt_is_named(model, monkeypatch):
    monkeypatch.setattr(tensorrt, "__version__", "8.6.2")
    with pytest.raises(EngineError, match=r"8\.6\.2 is too old"):
        on_gpu(model)


@pytest.mark.parametrize("kind", ["Builder", "Runtime"])
def test_a_tensorrt_that_does_not_start_gives_its_own_reason(tmp_path, monkeypatch, kind):
    def refuse(logger):
        logger.log(tensorrt.ILogger.Severity.WARNING, "Unable to determine GPU memory usage.")
        raise TypeError("pybind11::init(): factory function returned nullptr")

    monkeypatch.setattr(tensorrt, kind, refuse)
    with pytest.raises(EngineError, match=r"does not start\..*GPU memory"):
        on_gpu(mirror(tmp_path))
