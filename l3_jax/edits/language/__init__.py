"""The rules that can be said, and their exact interpreter. Nothing here is learned."""
