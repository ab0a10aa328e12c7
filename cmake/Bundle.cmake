# Run on the staged files of the wheel and of the tarball. Copies in the shared libraries that symdb
# needs beyond the C and C++ runtimes. Each gets a name of its own, so that in a Python process it
# cannot be taken for another package's copy.
find_program(PATCHELF patchelf)
if(NOT PATCHELF)
  message(FATAL_ERROR "Packaging needs patchelf: sudo apt-get install patchelf")
endif()

file(GLOB_RECURSE program ${CPACK_TEMPORARY_DIRECTORY}/symdb-full)
file(GLOB_RECURSE library ${CPACK_TEMPORARY_DIRECTORY}/libsymdb.so*)
list(GET library -1 library)
get_filename_component(folder ${program} DIRECTORY)
set(folder ${folder}/bundled)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} LIBRARIES ${library}
     RESOLVED_DEPENDENCIES_VAR dependencies
     PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+|z)\\.so")

file(MAKE_DIRECTORY ${folder})
set(files ${program} ${library})
foreach(dependency IN LISTS dependencies)
  get_filename_component(name ${dependency} NAME)
  string(REGEX REPLACE "^lib" "libsymdb-" own_name ${name})
  file(REAL_PATH ${dependency} real)
  file(COPY_FILE ${real} ${folder}/${own_name})
  execute_process(COMMAND ${PATCHELF} --set-soname ${own_name} ${folder}/${own_name}
                  COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND renames --replace-needed ${name} ${own_name})
  list(APPEND files ${folder}/${own_name})
endforeach()

foreach(file IN LISTS files)
  get_filename_component(from ${file} DIRECTORY)
  file(RELATIVE_PATH way ${from} ${folder})
  execute_process(COMMAND ${PATCHELF} ${renames} ${file} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${PATCHELF} --set-rpath $ORIGIN/${way} ${file} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
