"""The one reader: from delivered files to typed Parquet, bad rows and counts. It needs neither Spark nor Airflow."""
