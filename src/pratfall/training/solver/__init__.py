"""The physics that policies are trained in: sixteen ragdolls at once, each alone in its own world.

It takes the same soft steps as the engine that worlds run on (Catto, 2024), in a tenth of the time or less.
It knows only what learning to stay up needs: the feet touch the scenery, and the legs touch each other.
"""
