"""Reflexes: each module judges its own urge, and bends the joints' goals by its weight."""
