#!/usr/bin/env bash
# `make image-test`: check the deployment files, then build the image and translate inside it.
# It needs no Docker engine and no registry: only root, buildah, debootstrap and docker-compose.
# TORCH_INDEX goes to the Dockerfile, DEBIAN_MIRROR to debootstrap, and BUILD_FLAGS to buildah.
set -euo pipefail
cd "$(dirname "$0")/.."
export STORAGE_DRIVER=vfs BUILDAH_ISOLATION=chroot
base=localhost/omgim-base image=localhost/omgim-check port=${PORT:-18000}

hadolint --ignore DL3006 Dockerfile
docker-compose config --quiet
docker-compose -f docker-compose.yml -f docker-compose.gpu.yml config --quiet
docker-compose -f deploy/nginx/docker-compose.yml config --quiet
kubernetes-validate --strict deploy/kubernetes/omgim.yaml

if ! buildah images --quiet "$base" >/dev/null 2>&1; then
  empty=$(buildah from scratch)
  debootstrap --variant=minbase --include=python3-venv,ca-certificates \
    bookworm "$(buildah mount "$empty")" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"} >/dev/null
  buildah config --env PATH=/usr/sbin:/usr/bin "$empty"
  buildah commit --quiet --rm "$empty" "$base"
fi

# shellcheck disable=SC2086
buildah build --pull-never --format docker --tag "$image" --build-arg BASE="$base" \
  ${TORCH_INDEX+--build-arg TORCH_INDEX="$TORCH_INDEX"} ${BUILD_FLAGS:-} .

container=$(buildah from --pull-never "$image")
trap 'buildah rm "$container" >/dev/null; buildah rmi "$image" >/dev/null' EXIT
root=$(buildah mount "$container")
health=$(buildah inspect --type image --format '{{index .Docker.Config.Healthcheck.Test 3}}' "$image")
buildah run --env OMGIM_HOST=127.0.0.1 --env OMGIM_PORT="$port" --env HEALTH="$health" \
  "$container" -- sh -ec '
    test "$(id -u)" != 0
    omgim serve & server=$!
    trap "kill $server; wait" EXIT
    until python -c "$HEALTH" 2>/dev/null; do kill -0 $server; sleep 1; done
    python - <<EOF
import json, urllib.request as r
body = json.dumps({"text": "감사합니다."}).encode()
request = r.Request("http://127.0.0.1:$OMGIM_PORT/translate", body, {"Content-Type": "application/json"})
reply = json.load(r.build_opener(r.ProxyHandler({})).open(request))
print(reply)
assert reply["translation"].startswith("Thank")
EOF'

# What the server's user wrote outside /tmp would fail under a read-only root.
written=$(find "$root" -xdev -uid 10001 -not -path "$root/tmp/*" -not -path "$root/data")
test -z "$written" || { echo "written outside /tmp: $written"; exit 1; }
echo "The image translates."
