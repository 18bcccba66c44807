"""The world, its actors, their events and their recording."""
