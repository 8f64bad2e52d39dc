"""The bill at a given promise, on recorded answers, beside the pipelines that other tools can be made into."""
