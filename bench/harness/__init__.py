"""The parts of run.py: building, timing and reporting."""
