#!/usr/bin/env bash
# Keeps a published index fresh. Run it each night, from cron or from nightly.yml:
#
#   nightly.sh REQUIREMENTS INDEX SITE KEY [SYNC-OPTION...]
#   nightly.sh --all INDEX SITE KEY --index-url MIRROR --one-python --max-hours 6
#
# REQUIREMENTS is a requirements or environment file, INDEX the index's folder, SITE the folder that
# is served, and KEY a secret key of minisign's.
#
# With --all, $SHARDS processes (default 4) each sync a share of the registry into a folder of
# INDEX.shards. A budget counts for each. Keep those folders, and ~/.cache/symdb, for the next night.
set -euo pipefail
if (($# < 4)); then
  echo "usage: nightly.sh REQUIREMENTS|--all INDEX SITE KEY [SYNC-OPTION...]" >&2
  exit 2
fi
wanted=$1 index=$2 site=$3 key=$4
shift 4

reports=$(mktemp -d)
trap 'rm -r "$reports"' EXIT
jobs=() shards=()
if [[ $wanted == --all ]]; then
  count=${SHARDS:-4}
  for ((shard = 1; shard <= count; shard++)); do
    shards+=("${index%/}.shards/$shard")
    symdb --db "${shards[-1]}" --json sync --quiet --all --shard "$shard/$count" "$@" >"$reports/$shard" &
    jobs+=($!)
  done
else
  symdb --db "$index" --json sync --quiet --requirements "$wanted" "$@" >"$reports/all" &
  jobs+=($!)
fi
status=0
for job in "${jobs[@]}"; do
  wait "$job" || status=$(($? > status ? $? : status))
done

# A few packages that cannot be had are tried again tomorrow. But if nothing could be had, a new date
# would pass the old index off as fresh.
if ((status > 1)) || ! grep -Eq '"(already_)?indexed":[1-9]' "$reports"/*; then
  echo "The sync got nothing, or could not run, so nothing is published: $(cat "$reports"/*)" >&2
  exit 2
fi
if ((${#shards[@]})); then
  symdb --db "$index" merge "${shards[@]}"
fi
symdb --db "$index" publish "$site" --key "$key" --prune 7
exit "$status"
