#!/usr/bin/env bash
# Builds Signpost and replaces its container, keeping the data volume. If the
# new container does not become healthy, the one before it is started again.
#
# usage: ./deploy.sh [ENV_FILE]    (default: signpost.env; see docs/deploy.md)
set -euo pipefail

env_file=${1:-signpost.env}
name=${DEPLOY_NAME:-signpost}
volume=${DEPLOY_VOLUME:-$name-data}
publish=${DEPLOY_PUBLISH:-127.0.0.1:8080}
drain_seconds=${DEPLOY_DRAIN_SECONDS:-60}
health_seconds=${DEPLOY_HEALTH_SECONDS:-180}
previous=$name-previous

say() { echo "deploy: $*" >&2; }

fail() {
	say "$@"
	exit 1
}

exists() { docker container inspect "$1" >/dev/null 2>&1; }

stop() { docker stop -t "$drain_seconds" "$1" >/dev/null; }

becomes_healthy() {
	local deadline=$((SECONDS + health_seconds))
	while true; do
		case $(docker container inspect --format '{{.State.Status}} {{.State.Health.Status}}' "$name") in
		'running healthy') return 0 ;;
		'running starting') ((SECONDS < deadline)) || return 1 ;;
		*) return 1 ;;
		esac
		sleep 1
	done
}

discard_new() {
	if exists "$name"; then
		stop "$name"
		docker logs --tail 30 "$name" >&2 || true
		docker rm "$name" >/dev/null
	fi
}

roll_back() {
	discard_new
	exists "$previous" || return 0
	docker rename "$previous" "$name"
	docker start "$name" >/dev/null
	if becomes_healthy; then
		say "rolled back to the previous container"
	else
		say "rolled back, but the previous container is not healthy either: see docker logs $name"
	fi
}

[[ -f $env_file ]] || fail "$env_file is missing: put the settings there, one NAME=value on each line"
[[ $drain_seconds =~ ^[1-9][0-9]*$ && $health_seconds =~ ^[1-9][0-9]*$ ]] ||
	fail "DEPLOY_DRAIN_SECONDS and DEPLOY_HEALTH_SECONDS must be whole numbers above 0"

if exists "$previous"; then
	say "the last deployment was cut short"
	roll_back
fi

docker build --tag "$name" "$(dirname "$0")" || fail "the build failed, and nothing was replaced"

# Two servers cannot share a data directory, so the old one stops first.
if exists "$name"; then
	docker rename "$name" "$previous"
fi
trap roll_back EXIT
trap 'exit 1' HUP INT TERM
if exists "$previous"; then
	stop "$previous"
fi

# A proxy on this machine reaches the container from the gateway of Docker's network, not from loopback.
# With the port published on loopback alone, nobody else can.
trust=()
if [[ $publish == 127.* ]] && ! grep -q '^SIGNPOST_TRUSTED_PROXIES=.' "$env_file"; then
	trust=(--env "SIGNPOST_TRUSTED_PROXIES=$(docker network inspect bridge --format '{{range .IPAM.Config}}{{.Gateway}} {{end}}' || true)")
fi

# --env outranks the file, whose address and folder may be meant for a host.
docker run --detach --name "$name" --restart unless-stopped --stop-timeout "$drain_seconds" \
	--env-file "$env_file" --env SIGNPOST_ADDR=0.0.0.0:8080 --env SIGNPOST_DATA_DIR=/data \
	"${trust[@]}" --volume "$volume:/data" --publish "$publish:8080" "$name" >/dev/null
becomes_healthy || fail "the new container did not become healthy"

trap - EXIT
if exists "$previous"; then
	docker rm "$previous" >/dev/null
fi
say "$name is healthy on $publish; after a first deployment, docker logs $name shows the set-up link"
