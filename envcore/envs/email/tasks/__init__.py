"""Each task's scenarios, steps and score."""
