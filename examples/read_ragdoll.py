"""Reads a character's ragdoll as another engine would, with nothing but JSON."""

import json
import struct
from pathlib import Path

import pratfall as pf

pf.person(7).save("person.glb")

data = Path("person.glb").read_bytes()
document = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
skin = document["skins"][0]
for body in skin["extras"]["pratfall"]["character"]["ragdoll"]["bodies"]:
    node = document["nodes"][skin["joints"][body["bone"]]]
    print(f"{node['name']}: {body['mass']:.1f} kg, a {body['shape']['type']}, hit as {body['hitGroup']}")
