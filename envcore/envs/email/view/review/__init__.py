"""What a model learns from a project's labels, on the Review page."""
