"""The visit log, and what a person's corrections teach the gallery."""
