"""Playing clips, IK, faces and secondary motion."""
