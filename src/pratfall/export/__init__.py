"""Saving characters, takes and pictures of files."""
