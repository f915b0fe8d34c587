"""Applying an edit to pixels."""
