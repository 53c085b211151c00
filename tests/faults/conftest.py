from pathlib import Path

import pytest


@pytest.fixture
def injecting(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "injected"))
