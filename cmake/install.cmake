# What `cmake --install` puts where. package.cmake adds what a machine without the build's dependencies needs.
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
install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/cdnasim/hip DESTINATION ${helpers} OPTIONAL)

file(RELATIVE_PATH to_library /${helpers}/hip-runtime /${CMAKE_INSTALL_LIBDIR})
set_target_properties(cdnasim_stand_in PROPERTIES
  INSTALL_RPATH "$ORIGIN/${to_library};$ORIGIN/${to_library}/cdnasim" BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS cdnasim_stand_in cdnasim_redirect LIBRARY DESTINATION ${helpers}/hip-runtime)
foreach(major 5 6 7)
  install(FILES ${PROJECT_BINARY_DIR}/libexec/cdnasim/hip-runtime/libamdhip64.so.${major} DESTINATION ${helpers}/hip-runtime)
endforeach()

# Laid out as in the checkout, so that the manual's links and commands work there.
install(DIRECTORY configs docs kernels DESTINATION ${data} PATTERN runner EXCLUDE PATTERN examples EXCLUDE)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${data})
install(DIRECTORY docs/examples DESTINATION ${data})
file(CREATE_LINK ../examples ${PROJECT_BINARY_DIR}/examples SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/examples DESTINATION ${data}/docs)
if(CDNASIM_NVIDIA)
  install(DIRECTORY kernels/runner/nvidia DESTINATION ${data}/kernels/runner)
endif()

include(cmake/library.cmake)
