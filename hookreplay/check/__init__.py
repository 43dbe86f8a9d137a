"""`hookreplay check` and the pytest fixture: whether one side's hooks work. It imports nothing, for the plugin."""
