"""The JARVIG engine's character, prefab, player, level and asset files."""
