"""The garment pipeline: from a design, a sewing pattern or a mesh to an item that fits every body."""
