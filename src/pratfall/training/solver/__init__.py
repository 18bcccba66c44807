"""The physics that policies are trained in: sixteen ragdolls at once, each alone in its own world.

It takes the same soft steps as the engine that worlds run on (Catto, 2024), in a tenth of the time or less.
It knows only what training needs: boxes and ramps, and those of a body's parts that commonly meet.
"""
