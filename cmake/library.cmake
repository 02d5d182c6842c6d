# The installed library: cdnasim::cdnasim, cdnasim::static, their headers and their CMake package.
include(CMakePackageConfigHelpers)
get_target_property(layers cdnasim_report CDNASIM_VISIBLE_FOLDERS)
list(TRANSFORM layers REPLACE "^(sim/)?(.+)" "cdnasim_\\2")

# The shared library is linked from the layers' archives, so nothing is compiled twice.
set(symbols ${PROJECT_SOURCE_DIR}/cmake/exported_symbols.map)
list(JOIN layers , whole_layers)
add_library(cdnasim_shared SHARED sim/api/shared_library.cpp)
target_link_libraries(cdnasim_shared PRIVATE cdnasim_report ${CMAKE_DL_LIBS})
target_link_options(cdnasim_shared PRIVATE LINKER:--version-script=${symbols} LINKER:-Bsymbolic-functions)
file(RELATIVE_PATH library_to_data /${CMAKE_INSTALL_LIBDIR} /${data})
target_compile_definitions(cdnasim_shared PRIVATE CDNASIM_LIBRARY_TO_DATA="${library_to_data}")
set_target_properties(cdnasim_shared PROPERTIES
  OUTPUT_NAME cdnasim EXPORT_NAME cdnasim SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_LIBRARY_OVERRIDE WHOLE_ARCHIVE,${whole_layers} LINK_DEPENDS ${symbols}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}
  INSTALL_RPATH $ORIGIN/cdnasim INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
add_library(cdnasim::cdnasim ALIAS cdnasim_shared)

add_library(cdnasim_static INTERFACE)
target_link_libraries(cdnasim_static INTERFACE cdnasim_report)
target_compile_definitions(cdnasim_static INTERFACE
  $<BUILD_INTERFACE:CDNASIM_DATA_FOLDER="${PROJECT_BINARY_DIR}/share/cdnasim">
  $<INSTALL_INTERFACE:CDNASIM_DATA_FOLDER="$<INSTALL_PREFIX>/${data}">)
set_target_properties(cdnasim_static PROPERTIES EXPORT_NAME static)
add_library(cdnasim::static ALIAS cdnasim_static)

foreach(library cdnasim_shared cdnasim_static)
  target_compile_features(${library} INTERFACE cxx_std_20)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

install(TARGETS cdnasim_shared EXPORT shared RUNTIME_DEPENDENCY_SET libraries)
install(TARGETS cdnasim_static cdnasim_llvm ${layers} EXPORT static ARCHIVE DESTINATION ${bundled_libraries})
install(CODE "set(root [[${PROJECT_SOURCE_DIR}]])
  set(staging [[${PROJECT_BINARY_DIR}/public_headers]])
  set(headers [[${CMAKE_INSTALL_INCLUDEDIR}/cdnasim]])")
install(SCRIPT cmake/install_headers.cmake)

set(package_files ${CMAKE_INSTALL_LIBDIR}/cmake/cdnasim)
foreach(kind shared static)
  install(EXPORT ${kind} NAMESPACE cdnasim:: FILE cdnasim-${kind}.cmake DESTINATION ${package_files})
endforeach()
write_basic_package_version_file(cdnasim-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/cdnasim-config.cmake ${PROJECT_BINARY_DIR}/cdnasim-config-version.cmake DESTINATION ${package_files})
