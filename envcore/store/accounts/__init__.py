"""Who may sign in, and their sessions."""
