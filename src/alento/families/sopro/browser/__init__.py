"""The site's four graphs: Sopro's own networks, joined by what Python's drivers do between them."""
