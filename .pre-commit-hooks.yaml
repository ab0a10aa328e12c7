- id: symdb-check
  name: symdb check
  description: Finds out whether the packages of a lock file will import. symdb must be on PATH.
  language: system
  entry: symdb check
  files: (^|/)((uv|poetry|pdm|pixi|Pipfile)\.lock|conda-lock\.yml|pylock(\.[^./]+)?\.toml|requirements\.txt)$
  require_serial: true
  verbose: true
