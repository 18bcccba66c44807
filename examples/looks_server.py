"""A server and two clients, on loopback, exchange looks. One wears a mod's item that nobody has approved yet.

python examples/looks_server.py
"""

import multiprocessing
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import urlopen

import pratfall as pf

AGES = {"adult": 34, "minor": 15}  # a real server has these from its accounts
RULES = pf.WorldRules("personal", rating=12)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        size = min(int(self.headers["Content-Length"]), 160)
        try:
            self.server.looks[self.path.strip("/")] = pf.check_look(
                self.rfile.read(size), self.server.mods
            ).look
            self.answer(b"")
        except pf.PratfallError:
            self.send_error(400)

    def do_GET(self):
        mods, (kind, *names) = self.server.mods, self.path.strip("/").split("/")
        try:
            if kind == "lockfile":
                self.answer(mods.lockfile.read_bytes())
            elif kind == "packages":
                self.answer(mods.fetch(names[0].removesuffix(".pfwear")).read_bytes())
            else:
                viewer, wearer = names
                look = self.server.looks[wearer]
                self.answer(
                    bytes(pf.visible_look(look, mods, RULES, age=AGES[viewer], owner=viewer == wearer))
                )
        except (pf.PratfallError, LookupError, ValueError):
            self.send_error(404)

    def answer(self, data):
        self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def client(name, address, folder, top, both_sent):
    mods = pf.Mods(folder / name, sources=[f"{address}/packages"])
    mods.lockfile.parent.mkdir()
    mods.lockfile.write_bytes(urlopen(f"{address}/lockfile").read())
    if top in mods.items:
        mods.load()
    own = bytes(pf.person(AGES[name], outfit=[top, "wear/jeans", "wear/trainers"]).look)
    urlopen(f"{address}/{name}", own)
    both_sent.wait()
    for wearer in AGES:
        look = pf.Look.from_bytes(urlopen(f"{address}/looks/{name}/{wearer}").read())
        mods.load(look)  # fetches and verifies only what this look needs
        (seen,) = (worn.item for worn in pf.from_look(look).look.outfit if worn.slot == "top_inner")
        print(f"The {name} sees the {wearer} in {seen} ({len(bytes(look))} bytes)\n", end="", flush=True)


def main(folder):
    pf.new_item(
        "band:wear/tour_jumper", folder / "jumper", like="wear/jumper", author="A band", licence="CC0-1.0"
    )
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.mods, server.looks = pf.Mods(folder / "server"), {}
    print(
        "The package is",
        server.mods.add(pf.pack_items(folder / "jumper", folder / "band.pfwear")["file"])["state"],
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    context, address = multiprocessing.get_context("spawn"), f"http://127.0.0.1:{server.server_port}"
    tops = {"adult": "band:wear/tour_jumper", "minor": "wear/shirt"}
    both_sent = context.Barrier(2, timeout=600)
    clients = [
        context.Process(target=client, args=(name, address, folder, top, both_sent))
        for name, top in tops.items()
    ]
    for each in clients:
        each.start()
    for each in clients:
        each.join()
    server.shutdown()
    return max(abs(each.exitcode) for each in clients)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(main(Path(scratch)))
