"""What the tasks' content says about their labels. `model.py` puts the parts together."""
