"""Paying workers whose costs are private, so that an honest bid is best."""
