- id: symdb-check
  name: symdb check
  description: Finds out whether the packages of a lock file will import. symdb must be on PATH.
  language: system
  # The hook's own arguments come first, and then the files, of which check takes one at a time.
  entry: >-
    bash -c 'flags=() status=0;
    for word; do
    if [[ ! -f $word || ${flags[*]: -1} == --baseline ]]; then flags+=("$word"); continue; fi;
    symdb check "${flags[@]}" -- "$word" || status=1;
    done; exit $status' symdb-check
  files: (^|/)((uv|poetry|pdm|pixi)\.lock|pylock(\.[^./]+)?\.toml|requirements\.txt)$
  require_serial: true
  verbose: true
