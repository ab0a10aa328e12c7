symdb_layer(report FOLDERS . diagnosis USES core)
