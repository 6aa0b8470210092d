#!/usr/bin/env bash
# Sourced from the repository's root by the checks that need a server. It builds $work/signpost in a temporary folder,
# which goes at the exit, as does the server.
work=$(mktemp -d)
clean_up() {
	[[ -z ${server:-} ]] || { kill "$server" && wait "$server"; } || true
	rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

go build -o "$work/signpost" .
port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(String(s.address().port)); s.close() })')
unset "${!SIGNPOST_@}"
export SIGNPOST_ADDR=127.0.0.1:$port SIGNPOST_DATA_DIR=$work/data SIGNPOST_LOG_LEVEL=warn SIGNPOST_FETCH_PREVIEWS=false
export ORIGIN=http://$SIGNPOST_ADDR

# serve returns when the server is ready.
serve() {
	"$work/signpost" serve &
	server=$!
	for _ in {1..150}; do
		"$work/signpost" health 2>/dev/null && return
		sleep 0.2
	done
	"$work/signpost" health
}
