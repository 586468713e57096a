# What find_package(Orthant) loads.
include("${CMAKE_CURRENT_LIST_DIR}/OrthantTargets.cmake")

orthant_check_toolchain(Orthant_NOT_FOUND_MESSAGE)
if(Orthant_NOT_FOUND_MESSAGE)
  set(Orthant_FOUND FALSE)
elseif(NOT TARGET Orthant::optimize)
  orthant_add_targets("${CMAKE_CURRENT_LIST_DIR}/../../orthant")
endif()
