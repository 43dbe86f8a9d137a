"""The recorder. It runs before every hook, so it imports only `os` and modules written in C."""
