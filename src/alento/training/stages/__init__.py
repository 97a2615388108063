"""One module for each stage of the recipe. `pipeline.py` has their order."""
