#!/usr/bin/env bash
# Keeps a published index fresh. Run it each night, from cron or from nightly.yml:
#
#   nightly.sh REQUIREMENTS INDEX SITE KEY
#
# REQUIREMENTS is a requirements or environment file, INDEX the index's folder, SITE the folder that
# is served, and KEY a secret key of minisign's.
set -euo pipefail
if (($# != 4)); then
  echo "usage: nightly.sh REQUIREMENTS INDEX SITE KEY" >&2
  exit 2
fi
requirements=$1 index=$2 site=$3 key=$4

status=0
report=$(symdb --db "$index" --json sync --quiet --requirements "$requirements") || status=$?
# A few packages that cannot be had are tried again tomorrow. But if nothing could be had, a new date
# would pass the old index off as fresh.
if ((status > 1)) || [[ $report == *'"indexed":0,'* && $report == *'"already_indexed":0,'* ]]; then
  echo "The sync got nothing, so nothing is published: $report" >&2
  exit 2
fi
symdb --db "$index" publish "$site" --key "$key" --prune 7
exit "$status"
