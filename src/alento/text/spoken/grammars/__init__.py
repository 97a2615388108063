"""How each language forms numbers, dates and times, and the rules that it alone has."""
