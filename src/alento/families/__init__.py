"""The model families. They share what is in this folder, and never import each other."""
