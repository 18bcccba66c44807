"""The checks that an uploaded texture must pass before a person is asked to look at it."""
