# Records the tasks of project.sh, opens the overlay on them in tmux, and prints the screen.
here=$(cd "$(dirname "$0")" && pwd)
HOME=$(mktemp -d)
unset NO_COLOR CI XDG_CONFIG_HOME
export HOME TASK_DELTA_SERVICE=off
terminal() { tmux -u -f /dev/null -S "$HOME/socket" "$@"; }
trap 'terminal kill-server; rm -rf "$HOME"' EXIT

git init --quiet "$HOME/project"
cd "$HOME/project" || exit
sh -eu "$here/project.sh" >/dev/null

await() {
	for _ in $(seq 100); do
		terminal capture-pane -p | grep -qF -- "$1" && return
		sleep 0.1
	done
	echo "the overlay never showed \"$1\"" >&2
	exit 1
}
terminal start-server \; set -g status off \; set -g window-style 'bg=#16181d' \; \
	new-session -d -x 148 -y 33 env TERM=xterm-256color COLORTERM=truecolor task-delta
await '+package upload'
terminal send-keys Right Space
await '✓1/'
await 'delay = '
terminal capture-pane -p -e -N
