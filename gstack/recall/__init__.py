"""Choosing what to show for a request: ranking, passages and budgets."""
