"""Checks a batch against a Great Expectations suite, on Spark."""
