symdb_layer(diagnose
  SOURCES
    case.cc causes.cc check/check.cc check/layout.cc check/ranges.cc check/tags.cc doctor.cc
    environment/discovery.cc environment/environment.cc environment/ownership.cc
    environment/package_facts.cc environment/package_records.cc environment/saved.cc explain.cc
    fixes.cc holders.cc importer.cc install_command.cc loader/host.cc loader/object_file.cc
    loader/process.cc loader/search.cc loader/tree.cc lookalike.cc providers.cc staging.cc
    symbol_causes.cc text/clues.cc text/errors.cc text/ranking.cc text/symbol_guesses.cc
    text/unwrap.cc
  USES core object query
  LIBRARIES OpenSSL::Crypto symdb::re2 symdb::zlib TBB::tbb
)
