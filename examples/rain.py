"""Rain soaks each person by their waterproofing. It reads one number, and knows nothing of clothes.

python examples/rain.py [TAKE.glb]
"""

import sys

import pratfall as pf

RAIN = 0.12  # wetness a second, on someone with nothing to keep it off

with pf.World() as world:
    take = world.record()
    themes = ("summer", "winter")
    wetness = {
        world.spawn(pf.person(6, theme=theme), at=(place, 0, 0), name=theme): 0.0
        for place, theme in enumerate(themes)
    }
    for _ in range(4):
        world.run(2)
        for actor in wetness:
            wetness[actor] = min(wetness[actor] + 2 * RAIN * (1 - actor.character.clothing.waterproofing), 1)
            actor.set_surface(wet=wetness[actor])
    world.run(1)
    for actor, wet in wetness.items():
        print(f"{actor.name}: {actor.character.clothing.waterproofing:.0%} waterproof, {wet:.0%} wet")
    if len(sys.argv) > 1:
        take.save(sys.argv[1])
