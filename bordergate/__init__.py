"""The commands. They parse, call and print, and import heavy modules only when they run."""
