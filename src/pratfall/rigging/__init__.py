"""From a skeleton and its skin to a ragdoll, and to the measurements that the tick reads."""
