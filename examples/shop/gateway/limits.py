"""One token bucket for each API key."""
