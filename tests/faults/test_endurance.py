"""A short run of each trial. `make endurance` runs them at full length."""

import pytest

from benchmarks.endurance import kills, mutations, soak

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("liveness_pack")]


@pytest.mark.parametrize(("trial", "count"), [(kills, 4), (soak, 96), (mutations, 200)])
def test_no_fault_is_found(home, trial, count):
    assert trial.run(home, count)["faults"] == []
