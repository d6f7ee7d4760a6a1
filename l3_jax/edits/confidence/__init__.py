"""How far to trust each filled cell, and why one stays empty."""
