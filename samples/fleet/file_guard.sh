#!/bin/sh
# PreToolUse on Edit and Write: keep the agent out of files that hold secrets.
path=$(sed -n 's/.*"file_path": *"\([^"]*\)".*/\1/p')
case $path in
    */.env | *.pem)
        echo "${path##*/} holds secrets; ask the user to change it." >&2
        exit 2 ;;
esac
