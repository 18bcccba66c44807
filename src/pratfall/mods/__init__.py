"""Other people's items: packages, their checks, their approval, and who sees them."""
