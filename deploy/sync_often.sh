#!/bin/sh
# Sync every SYNC_MINUTES, if a source is set. A failed run shows in `bookwheel status`.
set -u

[ -n "${BOOKWHEEL_SOURCE:-}" ] || echo "BOOKWHEEL_SOURCE is not set, so there is nothing to sync." >&2

while true; do
  [ -z "${BOOKWHEEL_SOURCE:-}" ] || bookwheel sync
  sleep "${SYNC_MINUTES:-3}m" || exit
done
