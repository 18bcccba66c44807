"""From a look to a figure. Its meshes are baked only when they are wanted."""

from functools import lru_cache, partial

from pratfall.body.build import build_body
from pratfall.model.credit import Credit
from pratfall.model.figure import Figure, Lods
from pratfall.model.look import BodyTraits, Look
from pratfall.rigging.ragdoll_fit import fit_ragdoll
from pratfall.wardrobe.catalogue import Item, checked_item, credit_of
from pratfall.wardrobe.clothing import dressed_ragdoll
from pratfall.wardrobe.spring_bones import with_springs

BODY_CREDIT = Credit("MPFB2", "CC0-1.0", "By the MakeHuman community.", kind="body")


def checked_items(look: Look) -> tuple[Item, ...]:
    """All that a bake could refuse is refused here."""
    return tuple(map(checked_item, look.outfit))


@lru_cache(maxsize=64)
def bare_figure(traits: BodyTraits) -> Figure:
    """A skeleton and a ragdoll, with nothing to draw."""
    body = build_body(traits)
    return Figure("", body.skeleton, tuple, fit_ragdoll(body.skeleton, body.surface), traits.height)


def dressed_figure(bare: Figure, look: Look, items: tuple[Item, ...], name: str) -> Figure:
    ragdoll = dressed_ragdoll(bare.ragdoll, [item.entry for item in items])
    skeleton, dynamics = with_springs(bare.skeleton, [item.entry for item in items])
    credits = BODY_CREDIT, *dict.fromkeys(credit_of(item.entry) for item in items)
    return Figure(
        name, skeleton, partial(_lods, look, items), ragdoll, bare.height, dynamics, credits=credits
    )


def _lods(look: Look, items: tuple[Item, ...]) -> Lods:
    from pratfall.bake.meshes import baked  # here, since it brings in the whole garment pipeline

    return baked(look, items)
