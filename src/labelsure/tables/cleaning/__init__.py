"""From cells to ids, classes and numbers."""
