# pre-commit puts its own environment first on PATH. The entries move that to the end, so that the agent's hooks
# get the user's python3, with the user's packages.
- id: hookreplay-check
  name: hookreplay check
  description: Find agent hooks that never fire, never block, crash, or print what the agent drops.
  entry: sh -c 'own=$VIRTUAL_ENV/bin; unset VIRTUAL_ENV; PATH=${PATH#*:}:$own; exec "$own/hookreplay" check "$@"' --
  language: python
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
  # By default pre-commit leaves symlinks out, and a hook's script may be one.
  types: []
  files: &files |
    (?x)
      (^|/)\.(claude|claude-plugin|codex|cursor|gemini|github/copilot)/
    | (^|/)hooks/
    | (^|/)hookreplay\.toml$
    | (^|/)baseline[^/]*\.jsonl$

- id: hookreplay
  name: hookreplay
  description: Fail if the agent's hooks behave otherwise than on the default branch.
  entry: sh -c 'own=$VIRTUAL_ENV/bin; unset VIRTUAL_ENV; PATH=${PATH#*:}:$own; exec "$own/hookreplay" "$@"' --
  language: python
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
  types: []
  files: *files
