"""The paper's policies, on the mathematics in `labelsure.paper`. See `docs/paper.md`."""
