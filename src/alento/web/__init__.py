"""A static site that speaks with Sopro inside the browser."""
