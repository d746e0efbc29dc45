"""The round-trip eval: each rendered skill's own commands, run in a throw-away home and checked from outside."""
