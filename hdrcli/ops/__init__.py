"""The five op families."""
