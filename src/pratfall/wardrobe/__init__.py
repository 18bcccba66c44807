"""What people wear: items as data, and how they go on a body and over each other."""
