"""The handle that stands for some scenery."""


class Scenery:
    """What was added to a world by one call, for `World.remove`."""
