"""Copies a Hive metastore into the Glue Data Catalog."""
