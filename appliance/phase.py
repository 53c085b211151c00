from enum import StrEnum


class Phase(StrEnum):
    """Where a lane is with its traveller."""

    IDLE = "idle"
    DOCUMENT = "document"
    FACE = "face"
    DECIDING = "deciding"
    ADMITTED = "admitted"
    REFERRED = "referred"
    PASSAGE = "passage"
    CLEARED = "cleared"
