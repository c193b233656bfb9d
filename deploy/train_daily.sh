#!/bin/sh
# Train each day at TRAIN_AT (HH:MM, in the zone TZ). A failed run leaves the old model serving.
set -u

at=$(date -d "${TRAIN_AT:-03:00}" +%T 2>/dev/null) || {
  echo "Error: TRAIN_AT must be a time of day, such as 03:00." >&2
  exit 1
}

train() {
  bookwheel train || echo "No new model this time." >&2
}

# Only without a model, or a restart would undo a rollback.
bookwheel status --json | grep -q '"model": null' && train

while true; do
  next=$(date -d "today $at" +%s 2>/dev/null) || next=0
  [ "$next" -gt "$(date +%s)" ] || next=$(date -d "$(date -d tomorrow +%F) $at" +%s 2>/dev/null) ||
    next=$(($(date +%s) + 86400)) # daylight time skips that hour tomorrow
  echo "Next training at $(date -d "@$next" '+%T %Z')." >&2
  sleep $((next - $(date +%s))) || exit
  train
done
