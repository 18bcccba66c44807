"""The runtime: public handles here, over one folder for each subject. Begin at `tick.py`."""
