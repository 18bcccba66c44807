"""Writes an avatar, and a shove for it to play. `npm run example` in web/ shows them at /avatar.html."""

import sys
from pathlib import Path

import pratfall as pf

assets = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1] / "web/example/assets")
person = pf.person(7, feminine=1, outfit=["wear/long_hair", "wear/jumper", "wear/skirt", "wear/boots"])
person.save(assets / "avatar.vrm")

with pf.World() as world:
    take, actor = world.record(), world.spawn(person, (0, 0, 0))
    actor.express("happy")
    actor.look_at((2, 1.5, 3))
    world.run(2)
    actor.push((20, 0, -50))
    world.run(4)
    take.save(assets / "shove.vrma")
print(f"Wrote {assets}")
