class SetupError(Exception):
    """Something that whoever runs the pages can mend. The message says what, where and how."""


class ThrottledError(Exception):
    def __init__(self, wait_s: int) -> None:
        super().__init__(f"Too many failed attempts. Try again in {wait_s} seconds.")
        self.wait_s = wait_s
