"""What can be wrong with a Provider.

Checks yield faults. A value that is already at fault has an empty `text`, and they pass over it, so that one
mistake is reported once.
"""
