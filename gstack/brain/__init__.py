"""Brains behind one protocol: the built-in one, and gbrain by any route."""
