"""What networks are written in: operations, the transformer stack, signal transforms and sampling."""
