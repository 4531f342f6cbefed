"""HTTP: thin handlers, and the two hosts that serve them."""
