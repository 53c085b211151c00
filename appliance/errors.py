class BordergateError(Exception):
    """Something that the user can mend. The message says what was wrong, where, and what to do."""


class InputError(BordergateError):
    """A file or text that cannot be read, or that is past a limit."""

    def __init__(self, cause: str, path: object = None) -> None:
        self.path = None if path is None else str(path)
        super().__init__(cause if path is None else f"{path}: {cause}")
