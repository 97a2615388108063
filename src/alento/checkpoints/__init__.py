"""Finding, identifying and reading model files."""
