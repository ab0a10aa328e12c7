symdb_layer(object
  SOURCES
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
