# What `cmake --install` puts where. package.cmake adds what a machine without the build's dependencies needs.
include(CMakePackageConfigHelpers)
set(data ${CMAKE_INSTALL_DATADIR}/cdnasim)
set(bundled_libraries ${CMAKE_INSTALL_LIBDIR}/cdnasim)

file(RELATIVE_PATH from_programs /${CMAKE_INSTALL_BINDIR} /${bundled_libraries})
foreach(program cdnasim cdnasim-gui cdnasim-measure)
  if(NOT TARGET ${program})
    continue()
  endif()
  list(APPEND programs ${program})
  set_target_properties(${program} PROPERTIES
    INSTALL_RPATH $ORIGIN/${from_programs} INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  install(FILES cmake/completion/bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${program})
  install(FILES cmake/completion/fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d RENAME ${program}.fish)
endforeach()
install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET libraries)
install(FILES cmake/completion/zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions RENAME _cdnasim)

# The loader looks for its helper from the data folder.
cmake_path(SET helpers NORMALIZE ${data}/../../libexec/cdnasim)
file(RELATIVE_PATH from_helpers /${helpers} /${bundled_libraries})
set_target_properties(cdnasim-llvm PROPERTIES
  INSTALL_RPATH $ORIGIN/${from_helpers} INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS cdnasim-llvm RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION ${helpers})

# Laid out as in the checkout, so that the manual's links and commands work there.
install(DIRECTORY configs docs docs/examples kernels DESTINATION ${data} PATTERN runner EXCLUDE)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${data})
if(CDNASIM_NVIDIA)
  install(DIRECTORY kernels/runner/nvidia DESTINATION ${data}/kernels/runner)
endif()

# The library.
add_library(cdnasim_library INTERFACE)
add_library(cdnasim::cdnasim ALIAS cdnasim_library)
set_target_properties(cdnasim_library PROPERTIES EXPORT_NAME cdnasim)
target_link_libraries(cdnasim_library INTERFACE cdnasim_tools)
target_compile_features(cdnasim_library INTERFACE cxx_std_20)
target_include_directories(cdnasim_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(cdnasim_library INTERFACE
  $<BUILD_INTERFACE:CDNASIM_DATA_FOLDER="${PROJECT_BINARY_DIR}/share/cdnasim">
  $<INSTALL_INTERFACE:CDNASIM_DATA_FOLDER="$<INSTALL_PREFIX>/${data}">)

get_target_property(layers cdnasim_tools CDNASIM_VISIBLE_FOLDERS)
list(TRANSFORM layers REPLACE "^(sim/)?(.+)" "cdnasim_\\2")
install(TARGETS cdnasim_library cdnasim_llvm ${layers} EXPORT cdnasim ARCHIVE DESTINATION ${bundled_libraries})
install(CODE "set(root [[${PROJECT_SOURCE_DIR}]])
  set(staging [[${PROJECT_BINARY_DIR}/public_headers]])
  set(headers [[${CMAKE_INSTALL_INCLUDEDIR}/cdnasim]])")
install(SCRIPT cmake/install_headers.cmake)

set(package_files ${CMAKE_INSTALL_LIBDIR}/cmake/cdnasim)
install(EXPORT cdnasim NAMESPACE cdnasim:: FILE cdnasim-targets.cmake DESTINATION ${package_files})
write_basic_package_version_file(cdnasim-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/cdnasim-config.cmake ${PROJECT_BINARY_DIR}/cdnasim-config-version.cmake DESTINATION ${package_files})
