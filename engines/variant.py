from dataclasses import dataclass


@dataclass(frozen=True)
class Variant:
    """One way to run a model."""

    backend: str
    precision: str

    def __str__(self) -> str:
        return f"{self.backend} {self.precision}"
