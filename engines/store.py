"""A unit's models by role, each loaded and warmed once."""

from collections.abc import Mapping
from contextlib import ExitStack
from copy import copy
from pathlib import Path
from typing import Self

from engines import backends
from engines.engine import Engine
from engines.errors import MissingModelError
from engines.pack import installed_models
from engines.selection import choose
from engines.trials import probes


class EngineStore:
    def __init__(self, models_dir: Path, cache_dir: Path, backend: str | None = None) -> None:
        if backend is not None:
            backends.backend(backend).identity()
        self.models_dir, self.cache_dir, self.wanted_backend = models_dir, cache_dir, backend
        self.models = installed_models(models_dir)
        self.loaded: dict[str, Engine] = {}

    def __getitem__(self, role: str) -> Engine:
        if role not in self.loaded:
            if role not in self.models:
                raise MissingModelError(
                    f"The {role} model is not installed. Run `bordergate models fetch`."
                )
            model = self.models[role]
            variant = choose(model, self.cache_dir, self.wanted_backend)
            with ExitStack() as on_failure:
                engine = on_failure.enter_context(backends.load(model, variant, self.cache_dir))
                engine.run(probes(engine.size, 2))
                on_failure.pop_all()
            self.loaded[role] = engine
        return self.loaded[role]

    def warm(self, *roles: str) -> Self:
        """Load these now, so that no request pays for it."""
        for role in roles:
            self[role]
        return self

    def using(self, engines: Mapping[str, Engine]) -> Self:
        """A store with these engines in their roles. They remain the caller's to close."""
        store = copy(self)
        store.loaded = dict(engines)
        return store

    def close(self) -> None:
        with ExitStack() as stack:
            while self.loaded:
                stack.enter_context(self.loaded.popitem()[1])

    @property
    def is_lost(self) -> bool:
        return any(engine.is_lost for engine in self.loaded.values())

    @property
    def backend(self) -> str:
        """The back ends really in use, joined by `+` where the models differ."""
        return "+".join(sorted({engine.variant.backend for engine in self.loaded.values()}))
