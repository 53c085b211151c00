"""A travel document's printed fields against its MRZ, with no template."""
