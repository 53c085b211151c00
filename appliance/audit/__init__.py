"""The audit log: a hash chain that the unit seals and signs."""
