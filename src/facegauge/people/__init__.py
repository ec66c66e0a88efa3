"""The people who are enrolled, and who a face is among them."""
