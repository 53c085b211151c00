"""Error rates on labelled data."""
