"""From distances to meaning. Works on arrays only, so it serves any face model."""
