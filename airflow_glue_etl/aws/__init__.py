"""Clients, retries and waiting, which all work on AWS shares."""
