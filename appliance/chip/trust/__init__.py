"""The trust store: country signers, list roots, seal signers and CRLs."""
