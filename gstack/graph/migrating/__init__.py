"""Carries Providers across Agent Graph's breaking releases.

Each step plans its edits in a tree. What it cannot settle by itself, it adds to a list called `unsettled`.
"""
