symdb_layer(object
  SOURCES
    mach_o.cc mach_o_tables.cc pe.cc
    byte_stream.cc
    elf.cc
    elf_dynamic.cc
    elf_object.cc
    image.cc
    member_scan.cc
    static_archive.cc
  USES core
  LIBRARIES symdb::llvm_object
)
