"""Making and freeing ragdolls, and pushing, hitting and dragging them."""
