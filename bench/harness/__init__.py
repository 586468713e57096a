"""The parts of run.py, sweep.py and calibrate.py: building, timing and reporting."""
