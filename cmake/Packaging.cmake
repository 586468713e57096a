# The installed tree and the packages. Those for different versions of LLVM share no file.
# No installed file holds an absolute path.
include(CMakePackageConfigHelpers)

write_basic_package_version_file("${PROJECT_BINARY_DIR}/OrthantConfigVersion.cmake"
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
foreach(name orthant orthant-parallel)
  configure_file(cmake/orthant.pc.in ${name}${suffix}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}${suffix}.pc" DESTINATION lib/pkgconfig)
endforeach()
install(DIRECTORY "${folder}" DESTINATION lib)
configure_file(cmake/OrthantConfig.cmake.in package/OrthantConfig.cmake @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/OrthantConfig.cmake" cmake/OrthantTargets.cmake
  "${PROJECT_BINARY_DIR}/OrthantConfigVersion.cmake" DESTINATION lib/cmake/Orthant${suffix})
install(FILES LICENSE DESTINATION share/doc/orthant${suffix})
install(DIRECTORY docs/ DESTINATION share/doc/orthant${suffix})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME orthant${suffix})
set(CPACK_PACKAGE_CONTACT "The Orthant developers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "A pass plugin that reorders, tiles and vectorizes loop nests and keeps their results.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${llvm}, lld-${llvm}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libomp-${llvm}-dev)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS flang-${llvm})
include(CPack)
