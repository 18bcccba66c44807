"""File formats: bytes to the data model and back."""
