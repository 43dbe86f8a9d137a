#!/bin/sh
# Takes the place of whichever program it is linked as. It notes the call, and then gives a scripted reply, succeeds in
# silence or becomes the real program. watching.py sets its variables, and folders.py fills in the @WORDS@.

# Returns if the real program is to run. Its own variables are local, or that program might inherit them.
answer() {
    local tool
    while :; do
        case "${1##*/} $2 $3" in
        "npx "* | "bunx "* | "pnpx "* | "uvx "*) shift ;;
        "uv tool run") shift 3 ;;
        "npm exec "?* | "pnpm exec "?* | "yarn exec "?* | "bundle exec "?* | "pnpm dlx "?* | "yarn dlx "?*) shift 2 ;;
        "uv run "?* | "poetry run "?* | "pipenv run "?* | "pdm run "?* | "pipx run "?* | "bun x "?*) shift 2 ;;
        python*" -m "?*) shift 2 ;;
        "npm run test" | "pnpm run test" | "yarn run test") tool=$1 && shift 2 && set -- "$tool" "$@" ;;
        "pnpm run "* | "yarn run "*) break ;;
        "pnpm "[a-z]* | "yarn "[a-z]*) if [ -e "$HOOKREPLAY_STAND_INS/bin/$2" ]; then shift; else break; fi ;;
        *) break ;;
        esac
        while [ $# -gt 1 ]; do
            case $1 in
            -p | --package | --with | --from | --project | --directory | --python | --group | --extra) shift 2 ;;
            -*) shift ;;
            *) break ;;
            esac
        done
    done
    [ $# -gt 0 ] || return
    tool=${1##*/}
    tool=${tool%@*}
    shift
    if [ -n "$HOOKREPLAY_CALLS" ] && is_a_call "$@"; then
        printf '%s\000' "$(pwd -P)" "$tool" "$@" >"$HOOKREPLAY_CALLS.$$"
        take_input "$@"
        give_scripted_reply "$@"
        # What the real program starts in turn is not the hook's call, unless that is a script of the hook's own.
        case $tool in *.py) ;; *) HOOKREPLAY_CALLS= ;; esac
    fi
    case $tool in
    @NOTIFIERS@) exit 0 ;;
    @SENDERS@) case "$*" in *localhost* | *127.0.0.1* | *"[::1]"* | *--unix-socket* | *file://*) ;; *) exit 0 ;; esac ;;
    esac
}

is_a_call() {
    [ -e "$HOOKREPLAY_STAND_INS/watched/$tool" ] || return
    case "$tool $1 $2" in
    "git "*) git_writes "$@" ;;
    "go run "* | "cargo run "* | "dotnet run "* | "swift "*.swift*) false ;;
    "bun "*.[jt]s* | "bun "*.[mc][jt]s* | "bun -"*) [ "$1" = test ] ;;
    "deno "*) case $1 in fmt | lint | test | check | task) ;; *) false ;; esac ;;
    esac
}

git_writes() {
    while [ $# -gt 1 ]; do
        case $1 in -C | -c | --git-dir | --work-tree) shift 2 ;; -*) shift ;; *) break ;; esac
    done
    case "$1 $2" in "stash list" | "stash show" | "tag " | "tag -l" | "tag --"[lpcsm][ioe]*) return 1 ;; esac
    case $1 in @GIT_WRITES@) ;; *) false ;; esac
}

# An input that the caller has too is the payload or the lines of a loop, and is left unread unless it is asked for.
take_input() {
    local seconds=2 reader timer
    [ -c /dev/stdin ] && return
    case " $tool $* " in
    *" - "* | *" @- "* | *" --stdin"* | *" /dev/stdin "* | " mail "* | " sendmail "*) ;;
    *) if [ ! -e "/proc/$PPID/fd/0" ] || [ /dev/stdin -ef "/proc/$PPID/fd/0" ]; then return; fi ;;
    esac
    # Node gives every child a socket, and often leaves it open with nothing to send.
    [ -S /dev/stdin ] && seconds=0.2
    hookreplay_input=$HOOKREPLAY_CALLS.$$.input
    {
        (ulimit -f 32768 && PATH=/usr/bin:/bin:$PATH exec cat) <&3 >"$hookreplay_input" &
        reader=$!
        (PATH=/usr/bin:/bin:$PATH && sleep $seconds && kill $reader) >/dev/null 3<&- &
        timer=$!
        wait $reader || [ -s "$hookreplay_input" ] || hookreplay_input=
        kill $timer
    } 3<&0 2>/dev/null
}

# The longest name that fits wins, so `npm test` goes before `npm`. Returns if the real program is to run.
give_scripted_reply() {
    local file name best= folder= code
    for file in "${HOOKREPLAY_CALLS%/*}"/stand-ins/*/program; do
        [ -f "$file" ] && read -r name <"$file" || continue
        case "$tool $* " in "$name "*) [ ${#name} -gt ${#best} ] && best=$name folder=${file%/*} ;; esac
    done
    if [ -n "$folder" ]; then
        code=0
        [ -s "$folder/exit" ] && read -r code <"$folder/exit"
        # Whether or not the caller still listens, the exit code is the scripted one.
        [ -s "$folder/stdout" ] && PATH=/usr/bin:/bin:$PATH cat "$folder/stdout"
        [ -s "$folder/stderr" ] && PATH=/usr/bin:/bin:$PATH cat "$folder/stderr" >&2
        [ "$code" = 127 ] && command -p rm -f "$HOOKREPLAY_CALLS.$$"
        exit "$code"
    fi
    case " $HOOKREPLAY_REAL " in *" $tool "*) hookreplay_is_a_call=1 ;; *) exit 0 ;; esac
}

# Sets hookreplay_program to the next program of this name on PATH that is no stand-in.
find_real_program() {
    local folder IFS=:
    set -f
    for folder in $PATH; do
        hookreplay_program=${folder:-.}/${0##*/}
        [ -x "$hookreplay_program@ASIDE@" ] && hookreplay_program=$hookreplay_program@ASIDE@
        [ -f "$hookreplay_program" ] && [ -x "$hookreplay_program" ] && ! [ "$hookreplay_program" -ef "$0" ] && return
    done
    [ -n "$hookreplay_is_a_call" ] && exit 0
    echo "sh: 1: ${0##*/}: not found" >&2
    exit 127
}

answer "$0" "$@"
if [ -z "$HOOKREPLAY_CALLS" ] && [ -n "$HOOKREPLAY_STAND_INS" ]; then
    while [ "${PATH#*"$HOOKREPLAY_STAND_INS/bin:"}" != "$PATH" ]; do
        PATH=${PATH%%"$HOOKREPLAY_STAND_INS/bin:"*}${PATH#*"$HOOKREPLAY_STAND_INS/bin:"}
    done
fi
if [ -n "$hookreplay_python" ]; then
    hookreplay_program=$0
elif [ -x "$0@ASIDE@" ]; then
    hookreplay_program=$0@ASIDE@
else
    find_real_program
fi
[ -n "$hookreplay_input" ] && exec <"$hookreplay_input"
exec "$hookreplay_program" "$@"
