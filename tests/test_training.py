import numpy as np
import pytest

from appliance.images.encode import jpeg
from engines.pack import OWN_PACK, read_pack
from engines.store import EngineStore
from engines.trials import probes
from export.synth.scenes import Scenes
from export.synth.strips import strip_sample
from export.synth.travellers import holder_photograph
from export.synth.views import edges_sample, locator_sample, outline_sample
from tests.support import cli

SAMPLERS = {
    "outline": lambda rng: outline_sample(Scenes(rng)),
    "outline_edges": lambda rng: edges_sample(Scenes(rng)),
    "mrz_locator": lambda rng: locator_sample(Scenes(rng)),
    "mrz_reader": strip_sample,
}


@pytest.mark.parametrize("role", SAMPLERS)
def test_a_seed_decides_the_sample(role):
    first, again, other = (SAMPLERS[role](np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert all(map(np.array_equal, first, again))
    assert not np.array_equal(first[0], other[0])


def test_the_shipped_networks_are_small_and_each_has_a_card():
    models = read_pack(OWN_PACK)
    assert sum(model.checked_path().stat().st_size for model in models.values()) < 20e6
    for role, model in models.items():
        assert model.entry.source in (OWN_PACK / f"{role}.md").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("role", read_pack(OWN_PACK))
def test_train_writes_a_pack_that_takes_the_shipped_networks_place(
    home, engines, face_pack, tmp_path, role
):
    pytest.importorskip("torch")
    for number in range(10):
        (tmp_path / f"{number}.jpg").write_bytes(jpeg(holder_photograph()))
    options = [
        "--steps",
        20,
        "--out",
        tmp_path / "site",
        *["--faces", tmp_path] * (role not in SAMPLERS),
    ]
    done = cli(home, "train", role.replace("_", "-"), *options)
    assert done.returncode == 0, done.stderr
    trained, shipped = EngineStore(tmp_path, tmp_path, "onnxruntime")[role], engines[role]
    assert trained.model.folder == tmp_path / "site"
    [ours], [theirs] = (engine.run(probes(engine.size, 1)) for engine in (trained, shipped))
    assert {k: v.shape for k, v in ours.items()} == {k: v.shape for k, v in theirs.items()}
