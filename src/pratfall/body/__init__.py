"""The parametric adult body: shape, skeleton, skin and eyes."""
