symdb_layer(cli USES core api db query report COLD)
target_include_directories(symdb_cli PRIVATE ${PROJECT_BINARY_DIR}/layers/session)
target_compile_definitions(symdb_cli PRIVATE SYMDB_VERSION="${PROJECT_VERSION}")

function(symdb_full_program target)
  add_executable(${target} full/serve.cc $<TARGET_OBJECTS:symdb_session> $<TARGET_OBJECTS:symdb_interface> ${ARGN})
  # First, or the server would be taken from the archive that core/base has its percent decoder from.
  target_link_libraries(${target} PRIVATE PkgConfig::microhttpd)
  symdb_use(${target} core cli api db published query report server)
  symdb_use_full_api(${target})
  symdb_cold(${target})
endfunction()

# The functions that a lookup runs are laid side by side, which saves it a quarter of its page faults.
# scripts/order-functions makes the list. A name that has gone from the program does no harm.
include(CheckLinkerFlag)
function(symdb_order_functions target)
  set(list ${CMAKE_CURRENT_SOURCE_DIR}/lookup_functions.txt)
  set(flags LINKER:--symbol-ordering-file=${list},--no-warn-symbol-ordering)
  check_linker_flag(CXX ${flags} SYMDB_CAN_ORDER_FUNCTIONS)
  if(SYMDB_CAN_ORDER_FUNCTIONS)
    target_link_options(${target} PRIVATE ${flags})
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${list})
  endif()
endfunction()

if(SYMDB_RELEASE)
  symdb_full_program(symdb full/static_program.cc)
  target_link_options(symdb PRIVATE -static)
  symdb_order_functions(symdb)
  install(TARGETS symdb)
  return()
endif()

# api/full_handlers.h says why there are two programs.
add_executable(symdb $<TARGET_OBJECTS:symdb_cli>)
symdb_use(symdb cli)
if(symdb_links_statically)
  symdb_order_functions(symdb)
  check_linker_flag(CXX -static SYMDB_CAN_LINK_STATICALLY)
  if(SYMDB_CAN_LINK_STATICALLY)
    target_link_options(symdb PRIVATE -static)
  endif()
  # A file that was written through a mapping stays cached in small pages, and starts a fifth slower
  # than an installed copy.
  check_linker_flag(CXX LINKER:--no-mmap-output-file SYMDB_CAN_WRITE_PLAINLY)
  if(SYMDB_CAN_WRITE_PLAINLY)
    target_link_options(symdb PRIVATE LINKER:--no-mmap-output-file)
  endif()
endif()
symdb_full_program(symdb-full)
add_dependencies(symdb symdb-full)

install(TARGETS symdb-full DESTINATION ${symdb_prefix}${symdb_full_folder})
if(SKBUILD)
  install(TARGETS symdb DESTINATION ${SKBUILD_SCRIPTS_DIR})
  return()
endif()
install(TARGETS symdb)

# symdb_generate(FILE DESTINATION ARGUMENTS...): installs what symdb prints for these arguments.
function(symdb_generate file destination)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${file})
  add_custom_command(TARGET symdb POST_BUILD COMMAND $<TARGET_FILE:symdb> ${ARGN} > ${path})
  install(FILES ${path} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${destination} COMPONENT data)
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  symdb_generate(symdb.1 man/man1 man)
  symdb_generate(symdb.bash bash-completion/completions completion bash)
  symdb_generate(_symdb zsh/site-functions completion zsh)
  symdb_generate(symdb.fish fish/vendor_completions.d completion fish)
endif()
