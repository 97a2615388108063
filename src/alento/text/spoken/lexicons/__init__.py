"""The words that the rules use, as tables for a speaker of each language to review. See `lexicon.py`."""
