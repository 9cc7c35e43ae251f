"""Redshift statements, built by pure functions."""
