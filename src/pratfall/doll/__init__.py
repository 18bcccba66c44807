"""Dolls: from a pile of rigid parts to a jointed character."""
