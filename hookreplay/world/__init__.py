"""What a hook finds around it: files, variables, the clock and the sandbox."""
