symdb_layer(fetch COLD
  USES core api db query report object package remote installers dry_run indexer loader environment diagnose)
