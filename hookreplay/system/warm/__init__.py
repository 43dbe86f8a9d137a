"""--warm: running a Python hook as a fork of an interpreter that has already started."""
