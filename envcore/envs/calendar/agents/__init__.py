"""The built-in players of the calendar."""
