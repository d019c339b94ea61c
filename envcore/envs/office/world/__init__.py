"""What the office does by itself: its clock, its mail, its people and its faults."""
