"""Third-party data: pinned downloads, the cache that holds them, and their readers."""
