"""The MoveLens benchmark: plant engine moves in real games, and see which systems find them."""
