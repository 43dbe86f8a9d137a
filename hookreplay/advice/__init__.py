"""Why a hook does not do what its author meant, and how to fix it. For `check`, and for a replay's warnings."""
