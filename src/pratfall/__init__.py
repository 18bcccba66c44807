"""Character bodies that walk, stumble, fall and get up under real physics."""
