"""Label sets: fields and their values."""
