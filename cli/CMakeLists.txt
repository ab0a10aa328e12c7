symdb_layer(cli
  SOURCES
    arguments.cc batch.cc commands.cc completion.cc inventory_commands.cc lookup_commands.cc
    main.cc man_page.cc parser.cc
  USES query report
)
set_source_files_properties(parser.cc PROPERTIES COMPILE_DEFINITIONS SYMDB_VERSION="${PROJECT_VERSION}")

# See handlers.h for why there are two programs.
set(full_folder ${CMAKE_INSTALL_LIBEXECDIR}/symdb)
file(RELATIVE_PATH full_from_bin /${CMAKE_INSTALL_BINDIR} /${full_folder}/symdb-full)

add_executable(symdb delegate.cc)
target_compile_definitions(symdb PRIVATE SYMDB_FULL_FROM_BIN="${full_from_bin}")
target_link_libraries(symdb PRIVATE symdb_cli)
if(symdb_links_statically)
  include(CheckLinkerFlag)
  check_linker_flag(CXX -static SYMDB_CAN_LINK_STATICALLY)
  if(SYMDB_CAN_LINK_STATICALLY)
    target_link_options(symdb PRIVATE -static)
  endif()
endif()

add_executable(symdb-full diagnose_commands.cc index_command.cc progress.cc sync_command.cc)
target_link_libraries(symdb-full PRIVATE symdb_cli symdb_diagnose symdb_indexer)
add_dependencies(symdb symdb-full)

# symdb_generate(FILE DESTINATION ARGUMENTS...): installs what symdb prints for these arguments.
function(symdb_generate file destination)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${file})
  add_custom_command(TARGET symdb POST_BUILD COMMAND $<TARGET_FILE:symdb> ${ARGN} > ${path})
  install(FILES ${path} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${destination})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  symdb_generate(symdb.1 man/man1 man)
  symdb_generate(symdb.bash bash-completion/completions completion bash)
  symdb_generate(_symdb zsh/site-functions completion zsh)
  symdb_generate(symdb.fish fish/vendor_completions.d completion fish)
endif()

install(TARGETS symdb)
install(TARGETS symdb-full DESTINATION ${full_folder})
