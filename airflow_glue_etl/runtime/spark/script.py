"""The script that Glue runs. The rest of the job arrives as a zip in `--extra-py-files`."""

from airflow_glue_etl.runtime.spark.main import main

if __name__ == "__main__":
    main()
