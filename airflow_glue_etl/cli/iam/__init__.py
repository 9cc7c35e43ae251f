"""The IAM policies that pipelines need, worked out from their configuration alone."""
