symdb_layer(fetch COLD
  USES core api db query report object package remote installers dry_run indexer package_data judge loader environment diagnose)
