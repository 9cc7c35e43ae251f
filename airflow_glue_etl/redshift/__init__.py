"""Loading batches into a table through the Data API, with the statements of `sql`."""
