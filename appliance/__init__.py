"""What a unit does."""

VERSION = "0.1.0"
