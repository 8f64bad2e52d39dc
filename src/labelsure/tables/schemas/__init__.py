"""The tables that labelsure knows, each with its reader."""
