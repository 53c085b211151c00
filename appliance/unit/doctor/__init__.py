"""Checks on a unit, each with how to mend it. The known answers are in `export.qualify`."""
