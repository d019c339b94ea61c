"""Task 4: a queue on a clock, where order, look-ups and consequences count."""
