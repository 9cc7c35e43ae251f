"""A pipeline's three steps, as work on AWS. No Airflow here: the operators and the command both build on this."""
