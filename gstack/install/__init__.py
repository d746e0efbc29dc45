"""Puts rendered skills where hosts load them, and keeps them current without losing an edit."""
