"""The job's part in tables of Parquet files: writing the next version of its own, and reading an upstream's."""
