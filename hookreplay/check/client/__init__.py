"""`check --client`: holding the model of Claude Code against a real one."""
