"""Facts in, checks and a decision out. Pure: no pixels, no clock, and no I/O but its own data."""

VERSION = "4"
