"""Calibrating and evaluating on labelled faces: a folder per person, a gallery or a table."""
