"""Goals, paths, avoidance, and how fast an actor may go."""
