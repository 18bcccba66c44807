"""What a worker process is given to do. It must be in a module that such a process can import."""

from makers import vertices

import pratfall as pf


def outcome(character, file):
    with pf.World() as world:
        world.spawn(character, (0, 0.2, 0))
        world.run(0.2)
        character.save(file, clips=False)
        return world.state_hash(), vertices(file).tobytes()
