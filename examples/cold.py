"""Whoever is dressed too lightly for the cold shivers. It reads one number, and knows nothing of clothes.

python examples/cold.py [TAKE.glb]
"""

import sys

import pratfall as pf

AIR, BARE_COMFORT, DEGREES_A_CLO = 9.0, 22.0, 11.0  # °C, for someone who is up and about
FULL_CHILL = 10.0  # degrees under comfort

with pf.World() as world:
    take = world.record()
    for place, theme in enumerate(("summer", "winter")):
        actor = world.spawn(pf.person(6, theme=theme), at=(place, 0, 0), name=theme)
        comfort = BARE_COMFORT - DEGREES_A_CLO * actor.character.clothing.warmth
        actor.set_chill(min(max((comfort - AIR) / FULL_CHILL, 0), 1))
    world.run(5)
    for actor in world.actors:
        feeling = "shivers" if "shiver" in actor.reacting else "is warm"
        print(f"{actor.name}: {actor.character.clothing.warmth:.2f} clo, and {feeling}")
    if len(sys.argv) > 1:
        take.save(sys.argv[1])
