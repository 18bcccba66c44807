"""MikuMikuDance's models (PMX, PMD) and motions (VMD)."""
