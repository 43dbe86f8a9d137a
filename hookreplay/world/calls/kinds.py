"""What is known of a program by its name alone."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TEXT_AND_FILES = """
    awk b2sum base32 base64 basename bc cat chmod chown cksum cmp column comm cp csplit cut dasel date dc dd df diff dir
    dirname du echo egrep envsubst expand expr false fd fgrep file find flock fmt fold gawk gdate getconf getent getopt
    ggrep gojq grep gsed gunzip gzip head hexdump hostname iconv id install jaq jo join jq link ln locale logname ls
    lsof mawk md5 md5sum mkdir mkfifo mktemp mv nawk nl nproc numfmt od openssl paste pgrep printenv printf ps pwd
    readlink realpath rev rg rm rmdir sed seq sha1sum sha256sum sha512sum shasum shuf sleep sort split sqlite3 stat
    strings stty sum sw_vers sync sysctl tac tail tar tee test touch tput tr tree true truncate tsort tty uname uniq
    unlink uptime uuidgen wc whereis which whoami xxd yes yq zcat
"""
_STARTERS = """
    ash bash busybox chronic cygpath dash direnv env fish gtimeout hookreplay hookreplay-run java jiti ksh lua mise nice
    node nodejs nohup parallel perl php powershell pwsh py pypy python run-parts ruby setsid sh stdbuf time timeout
    ts-node tsx wslpath xargs zsh asdf nvm pyenv
"""
_SHELLS_OWN = """
    alias break builtin case cd command continue declare disown do done elif else esac eval exec exit export fi for
    function getopts hash if in kill let local mapfile popd pushd read readarray readonly return select set shift shopt
    source then trap type typeset ulimit umask unset until wait while
"""
_HELPERS = _names(_TEXT_AND_FILES + _STARTERS + _SHELLS_OWN)

NOTIFIERS = _names("""
    afplay alerter aplay apprise beep canberra-gtk-play dunstify espeak espeak-ng ffplay growlnotify kdialog logger mail
    mpg123 mpv msmtp notify-send ntfy open osascript paplay play powershell.exe pw-play say sendmail spd-say
    terminal-notifier wsl-notify-send xdg-open zenity
""")
"""These never really run."""
SENDERS = _names("curl wget")
"""These really run only if they are sent to this machine itself."""
SUITES = _names("""
    apt apt-get ava bazel brew bun cargo cmake composer corepack ctest cypress deno dotnet flutter gem go gradle gradlew
    jest just make mix mocha mvn mvnw nox npm nx phpunit pip pip3 playwright pnpm pytest rake rspec rustup sbt swift
    task tox turbo unittest vitest xcodebuild yarn
""")
"""These run tests, builds or installations, which can take minutes."""
_CHECKERS = _names("""
    actionlint autopep8 basedpyright biome black buf clang-format clang-tidy dart dprint eslint flake8 gofmt gofumpt
    goimports golangci-lint google-java-format hadolint isort ktfmt ktlint markdownlint markdownlint-cli2 mdformat mypy
    nixfmt oxfmt oxlint php-cs-fixer phpcbf phpcs phpstan pint pre-commit prettier pylint pyright rubocop ruff rustfmt
    scalafmt shellcheck shfmt sqlfluff standardrb stylelint stylua swiftformat swiftlint taplo terraform tflint tsc ty
    vue-tsc yamllint yapf
""")
TOOLS = NOTIFIERS | SENDERS | SUITES | _CHECKERS
"""None of these reads a payload, so none can be the hook itself."""
LAUNCHERS = _names("bundle bunx npx pdm pipenv pipx pnpx poetry uv uvx")
"""These start a tool by its name, as `npx prettier` does."""

GIT_WRITES = _names("""
    add am apply checkout cherry-pick clean clone commit fetch gc init merge mv pull push rebase reset restore revert rm
    stash switch tag update-index update-ref
""")


def is_helper(name: str) -> bool:
    """Tells whether a hook merely thinks with the program. A version, as in `python3.12`, makes no difference."""
    return name in _HELPERS or name.rstrip("0123456789.") in _HELPERS
