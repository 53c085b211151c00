"""Version 1 of the interface. `make proto` generates its modules."""
