"""Makes small files with all that a model's look may hold, and reads them with a reader of its own."""

import hashlib
import io
import json
import struct

import numpy as np
from makers import biped, rigged, saved, vrm
from PIL import Image
from scipy.spatial.transform import Rotation

import pratfall as pf

TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
COMPONENTS = {5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
NEAREST, CLAMP, MIRROR = 9728, 33071, 33648
MTOON = "VRMC_materials_mtoon"
KTX2 = b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(68)


def picture(pixels=None, kind="PNG", seed=0):
    pixels = np.random.default_rng(seed).integers(0, 256, (8, 8, 3)) if pixels is None else pixels
    Image.fromarray(np.array(pixels, np.uint8)).save(file := io.BytesIO(), kind)
    return file.getvalue()


class Glb:
    """A file's JSON, which is `doc`, and its binary chunk."""

    def __init__(self, path=None):
        self.doc, self.binary = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}, b""
        if path:
            (size,) = struct.unpack_from("<I", data := path.read_bytes(), 12)
            self.doc, self.binary = json.loads(data[20 : 20 + size]), data[28 + size :]

    def add(self, table, entry):
        self.doc.setdefault(table, []).append(entry)
        return len(self.doc[table]) - 1

    def view(self, data):
        start, self.binary = len(self.binary), self.binary + data + bytes(-len(data) % 4)
        return self.add("bufferViews", {"buffer": 0, "byteOffset": start, "byteLength": len(data)})

    def array(self, values):
        rows = np.array(values, "<f4").reshape(len(values), -1)
        bounds = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        shape = {"componentType": 5126, "count": len(rows), "type": TYPES[rows.shape[1]]}
        return self.add("accessors", {"bufferView": self.view(rows.tobytes()), **shape, **bounds})

    def image(self, data):
        kind = (
            "png"
            if data[1:4] == b"PNG"
            else "jpeg"
            if data[0] == 255
            else "webp"
            if data[0] == 82
            else "ktx2"
        )
        return self.add("images", {"bufferView": self.view(data), "mimeType": f"image/{kind}"})

    def texture(self, data, sampler=None, **fields):
        """As a material refers to it."""
        own = {"sampler": self.add("samplers", sampler)} if sampler else {}
        return {"index": self.add("textures", {"source": self.image(data), **own}), **fields}

    def square(self, material=None, z=0.0, primitive=(), node=(), **attributes):
        """A mesh 1 m across that faces +Z. Its texture coordinates run from its top left corner."""
        corners = np.array([(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)], float)
        given = {"POSITION": np.c_[corners * (1, -1) + (-0.5, 1), [z] * 6], "NORMAL": [(0, 0, 1)] * 6}
        given |= {"TEXCOORD_0": corners} | {
            k: v(corners) if callable(v) else v for k, v in attributes.items()
        }
        own = {"attributes": {key: self.array(values) for key, values in given.items()}, **dict(primitive)}
        own |= {} if material is None else {"material": self.add("materials", material)}
        mesh = self.add("meshes", {"primitives": [own]})
        self.doc["scenes"][0]["nodes"].append(self.add("nodes", {"mesh": mesh, **dict(node)}))
        return self.doc["meshes"][mesh]

    def animate(self, node, times, weights, interpolation="LINEAR"):
        keys = {"input": self.array(times), "output": self.array(np.ravel(weights))}
        channel = {"sampler": 0, "target": {"node": node, "path": "weights"}}
        self.add(
            "animations",
            {"name": "a", "channels": [channel], "samplers": [keys | {"interpolation": interpolation}]},
        )

    def save(self, path):
        self.doc["buffers"] = [{"byteLength": len(self.binary)}]
        self.doc["extensionsUsed"] = sorted(_extensions(self.doc))
        text = json.dumps({key: value for key, value in self.doc.items() if value != []}).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN\0")
        )
        path.write_bytes(
            struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self.binary)) + chunks + self.binary
        )
        return path

    def content(self, view):
        start = (view := self.doc["bufferViews"][view]).get("byteOffset", 0)
        return self.binary[start : start + view["byteLength"]]

    def read(self, index):
        each = self.doc["accessors"][index]
        kind, width = COMPONENTS[each["componentType"]], {v: k for k, v in TYPES.items()}[each["type"]]
        if "sparse" not in each:
            values = np.frombuffer(self.content(each["bufferView"]), kind).reshape(-1, width)
            return values / 32767 if each.get("normalized") else values
        values, rows = np.zeros((each["count"], width)), each["sparse"]["indices"]
        rows = np.frombuffer(self.content(rows["bufferView"]), COMPONENTS[rows["componentType"]])
        values[rows] = np.frombuffer(self.content(each["sparse"]["values"]["bufferView"]), kind).reshape(
            -1, width
        )
        return values

    @property
    def primitives(self):
        return [each for mesh in self.doc["meshes"] for each in mesh["primitives"]]

    def primitive(self, material):
        names = [each["name"] for each in self.doc["materials"]]
        return next(
            each for each in self.primitives if "material" in each and names[each["material"]] == material
        )

    def target(self, name, key="POSITION"):
        """What a morph adds, in each primitive that has it."""
        meshes = [
            mesh for mesh in self.doc["meshes"] if name in mesh.get("extras", {}).get("targetNames", ())
        ]
        return [
            self.read(each["targets"][mesh["extras"]["targetNames"].index(name)][key])
            for mesh in meshes
            for each in mesh["primitives"]
        ]

    def materials(self):
        return resolved_materials(
            self.doc, lambda image: hashlib.sha256(self.content(image["bufferView"])).hexdigest()
        )

    def keys(self, time):
        """Of the first animation, by node and path, or by pointer."""
        found, played = {}, self.doc["animations"][0]
        for channel in played["channels"]:
            sampler, target = played["samplers"][channel["sampler"]], channel["target"]
            times = self.read(sampler["input"])[:, 0]
            values = self.read(sampler["output"]).reshape(len(times), -1)
            at = (
                times[max(np.searchsorted(times, time, "right") - 1, 0)]
                if sampler.get("interpolation") == "STEP"
                else time
            )
            pointer = target.get("extensions", {}).get("KHR_animation_pointer", {}).get("pointer")
            found[pointer or (target["node"], target["path"])] = np.array(
                [np.interp(at, times, each) for each in values.T]
            )
        return found

    def matrices(self, time=None):
        """Of the nodes in the scene."""
        keys, found = {} if time is None else self.keys(time), {}

        def place(index, above):
            node, local = self.doc["nodes"][index], np.eye(4)
            usual = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
            shift, turn, size = (keys.get((index, path), node.get(path, usual[path])) for path in usual)
            local[:3, :3], local[:3, 3] = Rotation.from_quat(turn).as_matrix() * size, shift
            found[index] = above @ local
            for child in node.get("children", ()):
                place(child, found[index])

        for root in self.doc["scenes"][0]["nodes"]:
            place(root, np.eye(4))
        return found

    def shown(self, time=None):
        """The vertices of each skinned node in the scene, as a viewer that knows no extras puts them."""
        keys, matrices, found = {} if time is None else self.keys(time), self.matrices(time), {}
        for index in (index for index in sorted(matrices) if "skin" in self.doc["nodes"][index]):
            skin, mesh = (
                self.doc[key + s][self.doc["nodes"][index][key]] for key, s in (("skin", "s"), ("mesh", "es"))
            )
            binds = self.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
            palette, parts = np.array([matrices[joint] for joint in skin["joints"]]) @ binds, []
            for each in mesh["primitives"]:
                points, joints, shares = (
                    self.read(each["attributes"][k]) for k in ("POSITION", "JOINTS_0", "WEIGHTS_0")
                )
                weighted = zip(
                    keys.get((index, "weights"), mesh.get("weights", ())),
                    each.get("targets", ()),
                    strict=False,
                )
                points = points + sum(weight * self.read(target["POSITION"]) for weight, target in weighted)
                parts.append(
                    np.einsum(
                        "vk,vkab,vb->va", shares, palette[joints, :3], np.c_[points, np.ones(len(points))]
                    )
                )
            found[index] = np.concatenate(parts)
        return found


def resolved_materials(document, identify):
    """By name, with each texture's sampler and what `identify` makes of its images, in place of its index."""

    def resolved(value):
        if not isinstance(value, dict):
            return value
        own = {key: resolved(each) for key, each in value.items()}
        if "index" in own:
            texture = document["textures"][own.pop("index")]
            sources = {"": texture} | texture.get("extensions", {})
            own["images"] = {
                k: identify(document["images"][v["source"]]) for k, v in sources.items() if "source" in v
            }
            own["sampler"] = document["samplers"][texture["sampler"]] if "sampler" in texture else None
        if "pratfall" in own.get("extras", ()):
            del own["extras"]["pratfall"]
        return {
            key: each for key, each in own.items() if (key, each) not in (("extras", {}), ("extensions", {}))
        }

    return {each.get("name"): resolved(each) for each in reversed(document.get("materials", ()))}


def _extensions(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    own = set(value.get("extensions", ())) if isinstance(value, dict) else set()
    return own.union(*map(_extensions, inner))


def figure(path, version=None, **extensions):
    """A biped, or a VRM of that version, whose primitives have texture coordinates and no materials."""
    file = Glb(rigged(path, biped(drop=0)) if version is None else vrm(path, version, **extensions))
    file.doc["materials"] = []
    for each in file.primitives:
        del each["material"]
        each["attributes"]["TEXCOORD_0"] = file.array(
            file.read(each["attributes"]["POSITION"])[:, :2] * (1, -1)
        )
    return file


def rich_figure(path, version=None):
    """With every kind of map, on the hips, the spine, the chest, the neck and the head."""
    file, turned = (
        figure(path, version),
        {"offset": [0.1, 0.2], "rotation": 0.5, "scale": [2, 3], "texCoord": 1},
    )
    bumps = np.random.default_rng(1).integers((64, 64, 220), (192, 192, 256), (8, 8, 3))
    blocks = {"magFilter": NEAREST, "minFilter": NEAREST, "wrapS": CLAMP, "wrapT": MIRROR}
    clear = picture(np.random.default_rng(2).integers(0, 256, (8, 8, 4)))
    webp = {"extensions": {"EXT_texture_webp": {"source": file.image(picture(kind="WEBP", seed=9))}}}
    file.doc["materials"] = [
        {
            "name": "metal",
            "pbrMetallicRoughness": {
                "baseColorTexture": file.texture(
                    picture(kind="JPEG"), blocks, extensions={"KHR_texture_transform": turned}
                ),
                "metallicRoughnessTexture": file.texture(picture(seed=3)),
                "metallicFactor": 0.4,
            },
            "normalTexture": file.texture(picture(bumps), scale=0.7),
            "occlusionTexture": file.texture(picture(seed=4), texCoord=1, strength=0.5),
            "emissiveTexture": file.texture(picture(seed=5)),
            "emissiveFactor": [0.2, 0.1, 0],
            "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 2}},
            "extras": {"maker": ["a", 1]},
        },
        {
            "name": "lace",
            "pbrMetallicRoughness": {"baseColorTexture": file.texture(clear), "metallicFactor": 0},
            "alphaMode": "MASK",
            "alphaCutoff": 0.1,
            "doubleSided": True,
            "extensions": {
                "KHR_materials_sheen": {
                    "sheenColorFactor": [1, 0, 1],
                    "sheenColorTexture": file.texture(picture(seed=6)),
                },
                "KHR_materials_specular": {"specularFactor": 0.3, "specularTexture": file.texture(clear)},
            },
        },
        {
            "name": "toon",
            "pbrMetallicRoughness": {"baseColorTexture": file.texture(picture(seed=7)), "metallicFactor": 0},
            "extensions": {
                "VRMC_materials_mtoon": {
                    "specVersion": "1.0",
                    "shadeMultiplyTexture": file.texture(picture(seed=8)),
                }
            },
        },
        {"name": "veil", "alphaMode": "BLEND", "extensions": {"KHR_materials_unlit": {}}},
        {
            "name": "photo",
            "pbrMetallicRoughness": {"baseColorTexture": file.texture(picture(seed=9)), "metallicFactor": 0},
        },
        {"name": "gold", "pbrMetallicRoughness": {"baseColorFactor": [1, 0.8, 0.2, 1]}},
    ]
    file.doc["textures"][-1] |= webp
    for index, each in enumerate(file.primitives):
        uvs, each["material"] = file.read(each["attributes"]["TEXCOORD_0"]), index % 5
        each["attributes"]["TEXCOORD_1"] = file.array(uvs[:, ::-1] + 0.3)
        each["attributes"]["COLOR_0"] = file.array(np.tile([1, 0.9, 0.8, 0.6], (len(uvs), 1)))
    file.primitives[4]["extensions"] = {
        "KHR_materials_variants": {"mappings": [{"material": 5, "variants": [1]}]}
    }
    file.doc.setdefault("extensions", {})["KHR_materials_variants"] = {
        "variants": [{"name": "plain"}, {"name": "rich"}]
    }
    return file


def pmx_square(materials, morphs=(), additional_uvs=0):
    """A square for each material, one before another, with a vertex in its middle.

    A material is a dict of its `name`, `texture`, `sphere` and its mode, `toon`, `diffuse` and `flags`.
    A morph is a name, a kind, and rows of an index and the bytes that follow it.
    """

    def text(words):
        return struct.pack("<i", len(data := words.encode())) + data

    def table(rows):
        return struct.pack("<i", len(rows := list(rows))) + b"".join(rows)

    def material(name, texture="", sphere=("", 0), toon="", diffuse=(1, 1, 1, 1), flags=0):
        found = (files.index(each) if each else -1 for each in (texture, sphere[0], toon))
        numbers = struct.pack("<11fB5f", *diffuse, 0.5, 0.5, 0.5, 30, 0.4, 0.4, 0.4, flags, 1, 0, 0, 1, 2)
        textures = struct.pack("<2i2Bi", next(found), next(found), sphere[1], 0, next(found))
        return text(name) + text("") + numbers + textures + text("") + struct.pack("<i", 12)

    files = sorted(
        {
            each
            for m in materials
            for each in (m.get("texture"), m.get("sphere", [""])[0], m.get("toon"))
            if each
        }
    )
    corners, more = [(0, 0), (1, 0), (1, 1), (0, 1), (0.5, 0.5)], range(4 * additional_uvs)
    return b"".join(
        [
            b"PMX " + struct.pack("<f9B", 2, 8, 1, additional_uvs, *[4] * 6) + text("") * 4,
            table(
                struct.pack(
                    f"<{8 + len(more)}fBif",
                    12 * u - 6,
                    12 - 12 * v,
                    -0.05 * k,
                    0,
                    0,
                    -1,
                    u,
                    v,
                    *more,
                    0,
                    0,
                    1,
                )
                for k in range(len(materials))
                for u, v in corners
            ),
            table(
                struct.pack("<i", 5 * k + c)
                for k in range(len(materials))
                for n in range(4)
                for c in (n, (n + 1) % 4, 4)
            ),
            table(map(text, files)),
            table(material(**each) for each in materials),
            table([text("root") + text("") + struct.pack("<3fiiH3f", 0, 0, 0, -1, 0, 0, 0, 0, 0)]),
            table(
                text(name)
                + text("")
                + bytes([4, kind])
                + table(struct.pack("<i", index) + rest for index, rest in rows)
                for name, kind, rows in morphs
            ),
            table([]) * 3,
        ]
    )


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


def written(source, out):
    """Converted, or as a take if its name says so."""
    if "take" not in out.name:
        pf.convert_file(source, out)
        return out
    with pf.World() as world:
        take = world.record()
        world.spawn(pf.load(source), tier="mid")
        world.run(0.1)
    take.save(out)
    return out


def old_avatar(path, unlit=False, **numbers):
    toon = {
        "shader": "VRM/MToon",
        "renderQueue": 3000,
        "keywordMap": {"_ALPHABLEND_ON": True},
        "floatProperties": {
            "_ShadeShift": -0.2,
            "_ShadeToony": 0.5,
            "_OutlineWidthMode": 1,
            "_OutlineWidth": 0.3,
            "_CullMode": 0,
            "_UvAnimScrollY": 2,
        },
        "vectorProperties": {
            "_Color": [0.5, 1, 1, 0.8],
            "_ShadeColor": [1, 0.5, 0, 1],
            "_MainTex": [0.1, 0.2, 2, 0.5],
            "_EmissionColor": [2, 0, 0, 1],
        },
        "textureProperties": {"_MainTex": 0, "_ShadeTexture": 1, "_SphereAdd": 1},
    }
    toon["floatProperties"] |= numbers
    values = [
        {"materialName": "toon", "propertyName": "_Color", "targetValue": [1, 0, 0, 1]},
        {"materialName": "toon", "propertyName": "_MainTex_ST", "targetValue": [1, 0.25, 0.5, 0.25]},
    ]
    own = {
        "materialProperties": [toon, {"shader": "VRM/UnlitTransparent", "renderQueue": 3001}],
        "blendShapeMaster": {"blendShapeGroups": [{"presetName": "joy", "materialValues": values}]},
        "meta": {"licenseName": "CC0"},
    }
    file = figure(path, 0, VRM=own)
    file.texture(picture(seed=1)), file.texture(picture(seed=2))
    fallback = {"extensions": {"KHR_materials_unlit": {}}} if unlit else {}
    file.doc["materials"] = [{"name": "toon", **fallback}, {"name": "glass"}]
    for index, each in enumerate(file.primitives):
        each["material"] = int(index == 1)
    return file.save(path)


def new_avatar(path):
    binds = {
        "materialColorBinds": [{"material": 0, "type": "color", "targetValue": [1, 0, 0, 1]}],
        "textureTransformBinds": [{"material": 0, "scale": [1, 0.25], "offset": [0.5, 0.5]}],
    }
    meta = {
        "name": "a",
        "authors": ["b"],
        "licenseUrl": "https://vrm.dev/licenses/1.0/",
        "modification": "allowModificationRedistribution",
        "allowRedistribution": True,
    }
    file = figure(path, 1, VRMC_vrm={"expressions": {"preset": {"happy": binds}}, "meta": meta})
    surface = {"baseColorFactor": [0.5, 1, 1, 1], "baseColorTexture": file.texture(picture())}
    file.doc["materials"] = [{"name": "toon", "pbrMetallicRoughness": surface}]
    for each in file.primitives:
        each["material"] = 0
    return file.save(path)


def morphing_pmx(folder):
    morphs = [
        ("poke", 1, [(4, floats(0, 0, -6))]),
        ("slide", 3, [(k, floats(0.5, 0, 0, 0)) for k in range(5)]),
        ("more", 4, [(0, floats(1, 2, 3, 4))]),
        ("blush", 8, [(1, b"\1" + floats(0, 0, 0, 1, *[0] * 24))]),
        ("dim", 8, [(-1, b"\0" + floats(*[0] * 3, *[1] * 25))]),
        ("poke", 1, [(4, floats(0, 1, 0))]),
        ("both", 0, [(3, floats(0.5)), (5, floats(1))]),
        ("tip", 1, [(k, floats(0, 0, -by)) for k, by in enumerate((1, 13, 13, 1, 7))]),
    ]
    materials = [{"name": "face"}, {"name": "cheek", "diffuse": (1, 0, 0, 0)}]
    return saved(folder / "in.pmx", pmx_square(materials, morphs, additional_uvs=1))
