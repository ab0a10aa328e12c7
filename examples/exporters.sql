-- Which builds export a symbol. Run it with DuckDB, in the folder that `symdb dump` wrote.
SELECT package, version, path
FROM 'symbols.csv.gz'
JOIN 'binaries.csv.gz' USING (table_hash)
JOIN read_csv('artifacts.csv.gz', types = {'version': 'VARCHAR'}) USING (sha256)
WHERE side = 'export' AND name = $name
ORDER BY ALL;
