"""Showing a study: in the terminal, as JSON, and as a page with plots."""
