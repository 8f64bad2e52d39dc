"""An LLM behind any OpenAI-compatible chat endpoint."""
