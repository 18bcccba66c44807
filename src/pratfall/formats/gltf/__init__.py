"""Plain glTF 2.0 and GLB, read into a stage and written from one."""
