"""Carries Providers across Agent Graph's breaking releases. Steps add what they cannot settle to a list."""
