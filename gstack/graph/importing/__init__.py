"""Skills, scripts and workflows become Graphs of an existing Provider."""
