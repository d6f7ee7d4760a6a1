"""Leaves from a pretrained encoder: its files, its tokenizer, and its features of words."""
