"""The ground, props, voxels and vehicles."""
