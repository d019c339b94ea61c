"""Any chat model behind an OpenAI-compatible endpoint."""
