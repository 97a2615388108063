"""Scores a model by what a recogniser hears, and by how like its reference it sounds."""
