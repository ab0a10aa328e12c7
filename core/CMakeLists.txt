symdb_layer(core
  SOURCES
    artifact.cc binary.cc conda_record.cc conda_version.cc file.cc filter.cc headers.cc
    json_input.cc library_name.cc marker.cc names/demangle.cc names/difference.cc
    names/itanium_tree.cc names/microsoft.cc names/signature.cc names/spelling.cc
    package_file_name.cc pasted_text.cc path.cc pep440.cc platform.cc requirement.cc symbol.cc
    symbol_listing.cc symbol_table.cc text.cc totals.cc url.cc version_node.cc
  LIBRARIES symdb::llvm_demangle symdb::xxhash
)
target_link_libraries(symdb_core PUBLIC symdb::absl)
target_link_options(symdb_core INTERFACE -Wl,--wrap=realloc)  # See names/microsoft.cc.
