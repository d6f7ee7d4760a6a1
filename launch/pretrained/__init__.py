"""Pretrained models: downloading them, reading their files, and keeping what they compute."""
