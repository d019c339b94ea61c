"""The parts of the Label and Review pages."""
