"""Recipes: the built-in ones, what a recipe may say, and how it is read."""
