"""The actors' table, and what every subject shares. It knows no subject."""
