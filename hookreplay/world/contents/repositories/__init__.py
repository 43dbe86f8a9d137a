"""The git repository of a world, with its worktrees and the user's changes."""
