#!/bin/sh
# SessionStart: plain text on this event becomes context.
cat "$CLAUDE_PROJECT_DIR/house-rules.txt"
