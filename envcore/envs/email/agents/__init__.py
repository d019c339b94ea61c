"""The built-in players of email triage."""
