"""What the pages and the API do, with no HTTP in it."""
