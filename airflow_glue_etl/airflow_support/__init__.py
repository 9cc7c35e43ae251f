"""What the DAG factory, the operators, the sensors and the trigger need of Airflow."""
