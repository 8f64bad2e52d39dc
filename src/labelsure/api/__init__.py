"""The library: users' own ids, labels, tables and functions in and out."""
