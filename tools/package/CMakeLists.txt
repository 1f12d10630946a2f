# What `cmake --install` and the Debian package hold.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS plumb plumb-llvm plumb_core plumb_backend EXPORT Plumb
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/plumb TYPE INCLUDE)
set(CMAKE_INSTALL_DOCDIR ${CMAKE_INSTALL_DATAROOTDIR}/doc/plumb)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
              ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)

add_custom_command(
  OUTPUT plumb.1 plumb.bash
  COMMAND plumb-llvm describe man > plumb.1
  COMMAND plumb-llvm describe bash > plumb.bash
  DEPENDS plumb-llvm)
add_custom_target(plumb-manual ALL DEPENDS plumb.1 plumb.bash)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/plumb.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/plumb.bash RENAME plumb
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# Structs are open to clients, so a minor version may break them.
write_basic_package_version_file(PlumbConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT Plumb NAMESPACE Plumb:: FILE PlumbTargets.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Plumb)
install(FILES PlumbConfig.cmake PlumbKernels.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/PlumbConfigVersion.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Plumb)

# Paths are relative to the file itself, so that the prefix may be chosen when installing.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE include_from_lib)
list(JOIN llvm_libraries " " llvm_flags)
list(JOIN backend_libraries " -l" backend_flags)
foreach(name plumb plumb-core)
  configure_file(${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The Plumb project")
set(CPACK_PACKAGE_DESCRIPTION
    "Plumb reads MLIR 22 text, runs passes on it, compiles it through LLVM, and\nchecks a rewrite by running the kernel before and after.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The command links with cc and loads libgomp. The rest is for programs that use the libraries.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "gcc, libc6-dev, libgomp1, llvm-22-dev, libffi-dev, libisl-dev, libgmp-dev, libzstd-dev, zlib1g-dev, libstdc++-12-dev")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
