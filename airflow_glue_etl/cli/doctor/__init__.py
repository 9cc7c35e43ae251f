"""The checks of `glue-etl doctor`: whether an account is ready for a project's pipelines."""
