"""Where a command runs: its project, policy and scope, with the open store and brain."""
