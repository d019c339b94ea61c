"""Programs that make parts of the manual."""
