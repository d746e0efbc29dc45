"""The use cases: one function for each command, with typed results, no click and no printing."""
