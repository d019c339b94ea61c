"""The commands that the email environment adds."""
