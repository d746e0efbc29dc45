"""Planning skills for coding agents, with a memory that is checked."""
