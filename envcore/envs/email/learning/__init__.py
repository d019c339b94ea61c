"""A small policy learned from gold. Only fitting it needs scikit-learn."""
