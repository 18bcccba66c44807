"""Who is near, mid and far, and the far crowd."""
