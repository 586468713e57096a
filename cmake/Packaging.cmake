# The installed tree and the packages. No installed file holds an absolute path.
include(CMakePackageConfigHelpers)

write_basic_package_version_file("${PROJECT_BINARY_DIR}/OrthantConfigVersion.cmake"
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
foreach(name orthant orthant-parallel)
  configure_file(cmake/orthant.pc.in ${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION lib/pkgconfig)
endforeach()
install(DIRECTORY "${folder}" DESTINATION lib)
install(FILES cmake/OrthantConfig.cmake cmake/OrthantTargets.cmake
  "${PROJECT_BINARY_DIR}/OrthantConfigVersion.cmake" DESTINATION lib/cmake/Orthant)
install(FILES LICENSE DESTINATION share/doc/orthant)
install(DIRECTORY docs/ DESTINATION share/doc/orthant)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME orthant)
set(CPACK_PACKAGE_CONTACT "The Orthant developers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "A pass plugin that reorders, tiles and vectorizes loop nests and keeps their results.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, lld-22")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libomp-22-dev)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS flang-22)
include(CPack)
