"""The names by which a machine reaches itself."""

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
