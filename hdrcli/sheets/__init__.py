"""The pictures that compare and inspect draw."""
