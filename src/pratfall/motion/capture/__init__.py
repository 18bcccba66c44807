"""From anyone's motion capture to a motion database."""
