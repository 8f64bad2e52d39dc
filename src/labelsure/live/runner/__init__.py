"""Driving a campaign: calling workers, and recording what comes back."""
