# The targets that a project links to, the same for an installed Orthant and a fetched one.

# Sets `result` to what the installed names have for this version of LLVM.
function(orthant_suffix result llvm)
  set(${result} "-${llvm}" PARENT_SCOPE)
  if(llvm EQUAL 22)
    set(${result} "" PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to the LLVM version of the first compiler that is enabled or named, or to nothing.
function(orthant_compiler_version result)
  set(versions "")
  foreach(language C CXX Fortran)
    if(CMAKE_${language}_COMPILER_ID MATCHES "^(Clang|LLVMFlang)$")
      list(APPEND versions "${CMAKE_${language}_COMPILER_VERSION}")
    endif()
  endforeach()
  foreach(compiler IN ITEMS ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER} $ENV{CC} $ENV{CXX})
    execute_process(COMMAND "${compiler}" --version OUTPUT_VARIABLE text ERROR_QUIET)
    if(text MATCHES "clang version ([0-9]+)")
      list(APPEND versions "${CMAKE_MATCH_1}")
    endif()
  endforeach()
  string(REGEX MATCH "^[0-9]+" first "${versions}")
  set(${result} "${first}" PARENT_SCOPE)
endfunction()

# Sets `result` to what keeps the project's compilers from using a plugin for `llvm`, or to nothing.
function(orthant_check_toolchain result llvm)
  set(languages C CXX Fortran)
  set(ids Clang Clang LLVMFlang)
  set(commands clang-${llvm} clang++-${llvm} flang-${llvm})
  set(problems "")
  foreach(language id command IN ZIP_LISTS languages ids commands)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    endif()
    set(compiler "${CMAKE_${language}_COMPILER}")
    set(found "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
    if(NOT found MATCHES "^${id} ${llvm}\\.")
      string(APPEND problems
        "Orthant is a plugin for LLVM ${llvm}, but the ${language} compiler is ${found} (${compiler}). "
        "Configure a new build folder with -DCMAKE_${language}_COMPILER=${command}.\n")
      continue()
    endif()
    execute_process(COMMAND "${compiler}" -fuse-ld=lld -Wl,--version
      OUTPUT_VARIABLE linker ERROR_QUIET)
    if(NOT linker MATCHES "LLD ${llvm}\\.")
      string(APPEND problems "Orthant links with lld ${llvm}, which ${compiler} does not find. "
        "Install it (on Debian: lld-${llvm}).\n")
    endif()
  endforeach()
  set(${result} "${problems}" PARENT_SCOPE)
endfunction()

# `folder` holds the plugin and its .cfg files. Each target adds a single token, which CMake's
# removal of repeated options cannot break up.
function(orthant_add_targets folder)
  get_filename_component(folder "${folder}" ABSOLUTE)
  set(targets optimize parallel)
  set(endings .cfg -parallel.cfg)
  set(fortran orthant)
  if(EXISTS "${folder}/orthant-flang.cfg")
    set(fortran orthant-flang)
  endif()
  foreach(target ending IN ZIP_LISTS targets endings)
    set(for_c "--config=${folder}/orthant${ending}")
    set(for_fortran "--config=${folder}/${fortran}${ending}")
    add_library(Orthant::${target} INTERFACE IMPORTED GLOBAL)
    target_compile_options(Orthant::${target} INTERFACE
      "$<$<COMPILE_LANGUAGE:C,CXX>:${for_c}>" "$<$<COMPILE_LANGUAGE:Fortran>:${for_fortran}>")
    target_link_options(Orthant::${target} INTERFACE
      "$<$<LINK_LANGUAGE:C,CXX>:${for_c}>" "$<$<LINK_LANGUAGE:Fortran>:${for_fortran}>")
  endforeach()
  target_link_libraries(Orthant::parallel INTERFACE Orthant::optimize)
endfunction()
