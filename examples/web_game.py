"""Makes the assets of the browser game. Then run `npm install && npm run example` in web/."""

import sys
from pathlib import Path

import pratfall as pf

assets = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1] / "web/example/assets")
people = pf.people(12, seed=5)
for number, person in enumerate(people[:6]):
    person.save(assets / f"person{number}.glb")
pf.save_district(people, assets / "district.glb")
pf.save_default_motion(assets / "gait.pfmotion")
print(f"Wrote {assets}")
