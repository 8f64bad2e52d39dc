"""HTTP: each route parses a request, calls a service and shows the result."""
