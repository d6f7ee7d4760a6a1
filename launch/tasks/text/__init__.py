"""Sentiment, inference and users' own labelled text."""
