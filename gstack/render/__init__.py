"""Skills from templates. It is told whether the brain blocks are on, and never meets a brain."""
