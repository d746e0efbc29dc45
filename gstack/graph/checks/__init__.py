"""What can be wrong with a Provider. Checks yield faults and pass over values that are already at fault."""
