#!/bin/sh
# Runs teamlore's hook for the event in $1, and always exits 0.

# Claude Code runs a plugin's hooks as well as those that `teamlore init` wrote, even when they are the same.
is_wired() {
    project="${CLAUDE_PROJECT_DIR:-.}/.claude"
    text='([^"]|\\")*'
    grep -Eqs "\"command\" *: *\"${text}lore$text hook claude $1" \
        "$project/settings.json" "$project/settings.local.json" "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json"
}

if command -v teamlore >/dev/null; then
    is_wired "$1" || teamlore hook claude "$1"
elif [ "$1" = SessionStart ]; then
    echo '{"systemMessage": "The teamlore plugin needs the teamlore command on PATH. In a clone of its repository, run `uv tool install .` or `pipx install .`, then start Claude Code again."}'
fi
exit 0
