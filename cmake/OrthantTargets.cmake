# The targets that a project links to, the same for an installed Orthant and a fetched one.

# Sets `result` to what keeps the project's compilers from using the plugin, or to nothing.
function(orthant_check_toolchain result)
  set(languages C CXX Fortran)
  set(ids Clang Clang LLVMFlang)
  set(commands clang-22 clang++-22 flang-22)
  set(problems "")
  foreach(language id command IN ZIP_LISTS languages ids commands)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    endif()
    set(compiler "${CMAKE_${language}_COMPILER}")
    set(found "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
    if(NOT found MATCHES "^${id} 22\\.")
      string(APPEND problems
        "Orthant is a plugin for LLVM 22, but the ${language} compiler is ${found} (${compiler}). "
        "Configure a new build folder with -DCMAKE_${language}_COMPILER=${command}.\n")
      continue()
    endif()
    execute_process(COMMAND "${compiler}" -fuse-ld=lld -Wl,--version
      OUTPUT_VARIABLE linker ERROR_QUIET)
    if(NOT linker MATCHES "LLD 22\\.")
      string(APPEND problems "Orthant links with lld 22, which ${compiler} does not find. "
        "Install it (on Debian: lld-22).\n")
    endif()
  endforeach()
  set(${result} "${problems}" PARENT_SCOPE)
endfunction()

# `folder` holds the plugin and its .cfg files. Each target adds a single token, which CMake's
# removal of repeated options cannot break up.
function(orthant_add_targets folder)
  get_filename_component(folder "${folder}" ABSOLUTE)
  set(targets optimize parallel)
  set(files orthant.cfg orthant-parallel.cfg)
  foreach(target file IN ZIP_LISTS targets files)
    set(flag "--config=${folder}/${file}")
    add_library(Orthant::${target} INTERFACE IMPORTED GLOBAL)
    target_compile_options(Orthant::${target} INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:${flag}>")
    target_link_options(Orthant::${target} INTERFACE "$<$<LINK_LANGUAGE:C,CXX,Fortran>:${flag}>")
  endforeach()
  target_link_libraries(Orthant::parallel INTERFACE Orthant::optimize)
endfunction()
