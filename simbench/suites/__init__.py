"""Suites: several studies run as one, and ranked together."""
