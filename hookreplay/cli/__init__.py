"""The command line. Heavy modules load inside commands, so that --help stays quick."""
