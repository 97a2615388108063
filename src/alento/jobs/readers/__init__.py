"""The files that jobs are given."""
