import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pratfall as pf
from pratfall.formats.snapshot import HEADER
from pratfall.maths import quaternions


@pytest.fixture(scope="module")
def stream(cast):
    """A snapshot of each tick of a world in which people come, go and change their tiers."""
    with pf.World(anchor=(1e7, 0, 0)) as world:
        world.set_viewers([(1e7, 1, 0)], near=4, mid=12)
        crowd = world.spawn_crowd(cast, [(1e7 + 3 * place, 0, 0) for place in range(8)])
        world.add_vehicle("car", (1e7 - 20, 0, 0), speed=5).turn(0.2)
        crowd.move((0, 0, 1.2))
        crowd[0].express("happy")
        world.run(2)
        snapshots = []
        for tick in range(60):
            if tick == 20:
                world.remove(crowd[2])
                world.spawn(cast[9], (1e7, 0, 9))
                crowd[7].push((10, 0, 0))
            world.step()
            snapshots.append(world.snapshot())
    return snapshots


def errors(first, second):
    """The greatest in m, in rad and in weight."""
    assert first.ids.tolist() == second.ids.tolist() and first.tiers.tolist() == second.tiers.tolist()
    ours, theirs = (
        np.vstack([s.roots, s.vehicles, *(s.bones(id)[1] for id in s.ids)]) for s in (first, second)
    )
    gaps = quaternions.to_rotation_vector(
        quaternions.multiply(quaternions.inverse(ours[:, 3:]), theirs[:, 3:])
    )
    faces = np.concatenate([first.weights(id) - second.weights(id) for id in first.ids])
    return np.array(
        [np.abs(ours - theirs)[:, :3].max(), np.linalg.norm(gaps, axis=1).max(), np.abs(faces).max()]
    )


def test_a_snapshot_poses_the_skeleton_as_the_world_has_it(world, cast):
    world.set_viewers([(0, 1, 0)], near=3)
    crowd = world.spawn_crowd(cast, [(2 * place, 0, 0) for place in range(12)])
    crowd.move((0, 0, 1.3))
    crowd[0].express("happy")
    world.run(2)
    snapshot = world.snapshot()
    for actor, root in zip(crowd, snapshot.roots, strict=True):
        skeleton, (bones, transforms) = actor.character._figure.skeleton, snapshot.bones(actor.id)
        local = np.hstack([skeleton.translations, skeleton.rotations])
        local[0], local[bones] = root, transforms
        places = quaternions.forward_kinematics(skeleton.parents, local[:, :3], local[:, 3:])[0]
        for bone in ("leftHand", "rightToes", "head", actor.character.bones[-1]):
            assert np.allclose(places[actor.character.bones.index(bone)], actor.position(bone), atol=0.02)
    assert snapshot.weights(crowd[0].id) == pytest.approx(list(crowd[0].face.values()))
    assert snapshot.states.tolist() == crowd.states.tolist()
    assert world.snapshot(crowd[3:5]).ids.tolist() == crowd.ids[3:5].tolist()


def test_an_empty_world_and_a_far_one_make_the_trip(world, man):
    empty = world.snapshot()
    world.spawn(man, tier="far")
    base = pf.Snapshot.from_bytes(empty.to_bytes())
    assert not len(base.ids)
    assert pf.Snapshot.from_bytes(world.snapshot().to_bytes(base=empty), base=base).tiers.tolist() == ["far"]


@pytest.mark.parametrize(("quantised", "allowed"), [(False, (0, 1e-6, 0)), (True, (6e-4, 1.1e-3, 2e-3))])
def test_a_chain_of_deltas_gathers_no_error(stream, quantised, allowed):
    buffer, base = pf.SnapshotBuffer(), None
    for snapshot in stream:
        data = snapshot.to_bytes(base=base, quantised=quantised)
        received, base = buffer.receive(data), snapshot
        assert (errors(snapshot, received) <= allowed).all()
        assert (received.time, received.anchor) == (snapshot.time, snapshot.anchor)
        assert np.allclose(received.loops, snapshot.loops, atol=2e-3 * quantised)
    assert len(data) < len(base.to_bytes(quantised=quantised)) * (0.5 if quantised else 0.8)


def test_the_receiver_fills_in_between_snapshots_that_come_in_any_order(stream):
    buffer = pf.SnapshotBuffer()
    for tick in (0, 6, 3, 12, 9, 9):
        buffer.receive(stream[tick].to_bytes(quantised=True))
    for tick in (1, 2, 4, 8, 11):
        between, held = buffer.at(stream[tick].time), stream[tick // 3 * 3]
        assert errors(stream[tick], between)[0] < min(0.005, errors(stream[tick], held)[0])
        assert np.allclose(between.loops, stream[tick].loops, atol=0.01)
    assert buffer.at(0).time == stream[0].time and buffer.at(99) is buffer.latest


def test_between_a_change_of_cast_everyone_stays_whole(stream):
    buffer = pf.SnapshotBuffer(seconds=0.1)
    for snapshot in (stream[0], stream[3], stream[17], stream[23]):
        buffer.receive(snapshot.to_bytes())
    between = buffer.at(stream[19].time)
    assert between.ids.tolist() == stream[17].ids.tolist()
    assert np.abs(between.roots - stream[19].roots)[:, :3].max() < 0.06
    with pytest.raises(pf.PratfallError, match="its base must be"):
        buffer.receive(stream[24].to_bytes(base=stream[0]))


def test_a_wrong_base_a_later_version_and_damage_are_refused(stream):
    data = stream[5].to_bytes(base=stream[4])
    for bad, base, message in (
        (data, stream[3], "its base must be the exact snapshot"),
        (data, None, "its base must be"),
        (data[:4] + b"\x02" + data[5:], stream[4], "version 2"),
        (data[:-9], stream[4], "damaged"),
        ("text", None, "from bytes"),
    ):
        with pytest.raises(pf.PratfallError, match=message):
            pf.Snapshot.from_bytes(bad, base=base)


@given(
    st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 255)), max_size=4),
    st.booleans(),
    st.booleans(),
)
def test_any_bytes_give_a_snapshot_or_a_refusal(stream, changes, in_header, quantised):
    data = stream[0].to_bytes(quantised=quantised)
    header, body = bytearray(data[: HEADER.size]), bytearray(zlib.decompress(data[HEADER.size : -4], -15))
    for share, value in changes:
        part = header if in_header else body
        part[int(share * len(part))] = value
    data = bytes(header) + zlib.compress(body, 1, -15)
    try:
        snapshot = pf.Snapshot.from_bytes(data + struct.pack("<I", zlib.crc32(data)))
    except pf.PratfallError:
        assert changes
    else:
        assert np.isfinite(snapshot.roots).all() and len(snapshot.states) == len(snapshot.ids)
