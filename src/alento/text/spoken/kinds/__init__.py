"""The rules that all languages share, one module for each kind of written form."""
