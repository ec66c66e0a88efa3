"""Results as pages and pictures. Nothing here computes a figure."""
