"""Domains whose examples are pairs of texts, an input and its output. Strings are one of them."""
