"""The designs of our own items. tailoring/stock.py names the function that reads each kind of part."""
