"""Claude Code's permission rules: `deny`, `ask` and `allow` in the settings.

What is modelled here was observed from the client: see tests/agents/cases/claude-rules.jsonl.gz. A question about a
rule has three answers: True, False, and None for a call on which the client's answer is not known.
"""
