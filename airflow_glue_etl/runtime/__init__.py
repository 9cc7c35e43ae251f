"""All that is shipped to Glue. It imports nothing from the rest of the package."""
