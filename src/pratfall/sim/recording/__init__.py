"""Takes and snapshots."""
