"""Glue's crawlers, catalog, job runs, bookmarks and workflows."""
