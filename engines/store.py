"""A unit's models by role, each loaded and warmed once."""

from pathlib import Path

from engines import backends
from engines.engine import Engine
from engines.errors import MissingModelError
from engines.pack import installed_packs, read_pack
from engines.selection import choose
from engines.trials import probes


class EngineStore:
    def __init__(self, models_dir: Path, cache_dir: Path, backend: str | None = None) -> None:
        if backend is not None:
            backends.require(backend)
        self._cache_dir, self._backend = cache_dir, backend
        self.models = {
            role: model
            for folder in installed_packs(models_dir)
            for role, model in read_pack(folder).items()
        }
        self.loaded: dict[str, Engine] = {}

    def __getitem__(self, role: str) -> Engine:
        if role not in self.loaded:
            if role not in self.models:
                raise MissingModelError(
                    f"The {role} model is not installed. Run `bordergate models fetch`."
                )
            model = self.models[role]
            variant = choose(model, self._cache_dir, self._backend)
            engine = backends.backend(variant.backend).load(model, variant)
            engine.run(probes(engine.size, 2))
            self.loaded[role] = engine
        return self.loaded[role]

    def warm(self, *roles: str) -> "EngineStore":
        """Load these now, so that no request pays for it."""
        for role in roles:
            self[role]
        return self

    @property
    def backend(self) -> str:
        """The back ends really in use, joined by `+` where the models differ."""
        return "+".join(sorted({engine.variant.backend for engine in self.loaded.values()}))
