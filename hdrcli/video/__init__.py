"""Frames in, steady edits, frames out."""
