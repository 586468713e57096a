# Builds the plugin with cargo, and installs it with the files that build systems look for.
cmake_minimum_required(VERSION 3.24)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Orthant VERSION ${version}
  DESCRIPTION "A polyhedral loop optimizer for LLVM" LANGUAGES NONE)

find_program(ORTHANT_CARGO cargo
  HINTS ENV CARGO_HOME PATHS "$ENV{HOME}/.cargo" PATH_SUFFIXES bin REQUIRED)
include(cmake/OrthantTargets.cmake)
orthant_compiler_version(wanted)
find_program(ORTHANT_LLVM_CONFIG REQUIRED NAMES $ENV{LLVM_CONFIG} llvm-config-${wanted}
  llvm-config-22 llvm-config-21 llvm-config-20 llvm-config-19 llvm-config)
execute_process(COMMAND "${ORTHANT_LLVM_CONFIG}" --version
  OUTPUT_VARIABLE llvm COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "^[0-9]+" llvm "${llvm}")
orthant_suffix(suffix ${llvm})
set(ORTHANT_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

# The build tree has the layout of the installed one: the .cfg files find the plugin beside them.
set(folder "${PROJECT_BINARY_DIR}/lib/orthant${suffix}")
set(plugin "${folder}/liborthant.so")
function(write_config name own_flags)
  file(READ cmake/orthant.cfg plain)
  file(READ cmake/orthant-parallel.cfg parallel)
  string(REPLACE "@orthant.cfg" "@${name}.cfg" parallel "${parallel}")
  if(name MATCHES flang)
    string(REPLACE "-Xlinker $" "-Wl," plain "${plain}")
  endif()
  if(llvm LESS 20)
    # The driver has no mark for link options yet, and ignores them when it only compiles.
    string(REPLACE "$-" "-" plain "${plain}")
    string(REPLACE "$-" "-" parallel "${parallel}")
  endif()
  file(WRITE "${folder}/${name}.cfg" "${plain}${own_flags}")
  file(WRITE "${folder}/${name}-parallel.cfg" "${parallel}")
endfunction()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  cmake/orthant.cfg cmake/orthant-parallel.cfg)
if(llvm LESS 22)
  # These compilers read -mllvm before they load a pass plugin, and each has its own way around that.
  write_config(orthant "-fplugin=<CFGDIR>/liborthant.so\n")
  write_config(orthant-flang "-Xflang -load -Xflang <CFGDIR>/liborthant.so\n")
else()
  write_config(orthant "")
endif()

# Always runs: cargo knows what is out of date. It finds .cargo/config.toml by the working directory.
add_custom_target(orthant ALL
  COMMAND "${CMAKE_COMMAND}" -E env "LLVM_CONFIG=${ORTHANT_LLVM_CONFIG}"
          "${ORTHANT_CARGO}" build --release --locked --target-dir "${ORTHANT_CARGO_TARGET_DIR}"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different
          "${ORTHANT_CARGO_TARGET_DIR}/release/liborthant.so" "${plugin}"
  BYPRODUCTS "${plugin}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

if(PROJECT_IS_TOP_LEVEL)
  execute_process(COMMAND "${ORTHANT_LLVM_CONFIG}" --bindir
    OUTPUT_VARIABLE llvm_tools OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  find_program(ORTHANT_LIT lit HINTS "${llvm_tools}")
  add_custom_target(check-orthant
    COMMAND "${CMAKE_COMMAND}" -E env "LLVM_CONFIG=${ORTHANT_LLVM_CONFIG}"
            "${ORTHANT_LIT}" --succinct --verbose --param "plugin=${plugin}"
            --param "output=${PROJECT_BINARY_DIR}/lit" "${PROJECT_SOURCE_DIR}/lit-tests"
    USES_TERMINAL VERBATIM)
  add_dependencies(check-orthant orthant)
  include(cmake/Packaging.cmake)
else()
  orthant_check_toolchain(problem ${llvm})
  if(problem)
    message(FATAL_ERROR "${problem}")
  endif()
  orthant_add_targets("${folder}")
  add_dependencies(Orthant::optimize orthant)
endif()
