# The package `cdnasim`. In the build tree it lies in python/. In a wheel, the installation lies inside it, in prefix/.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)
cdnasim_layer(python USES report)

Python_add_library(cdnasim_core MODULE WITH_SOABI main.cpp $<TARGET_OBJECTS:cdnasim_python>)
add_dependencies(cdnasim_core cdnasim_python cdnasim-llvm)
target_link_libraries(cdnasim_core PRIVATE cdnasim_shared pybind11::headers fmt::fmt)
# With RPATH instead of RUNPATH, a conda Python's own C++ library is preferred, and Triton needs that newer one.
target_link_options(cdnasim_core PRIVATE LINKER:--disable-new-dtags)
set(package ${PROJECT_BINARY_DIR}/python/cdnasim)
set(libraries $ORIGIN/prefix/${CMAKE_INSTALL_LIBDIR})
set_target_properties(cdnasim_core PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
  CXX_VISIBILITY_PRESET hidden INSTALL_RPATH "${libraries};${libraries}/cdnasim")

file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cdnasim cdnasim/*)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/cdnasim/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS cdnasim_core LIBRARY DESTINATION ${SKBUILD_PLATLIB_DIR}/cdnasim)
else()
  install(TARGETS cdnasim_core LIBRARY DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
  add_custom_target(wheel VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/package
    COMMAND Python::Interpreter ${PROJECT_SOURCE_DIR}/cmake/make_wheel.py ${PROJECT_BINARY_DIR} ${PROJECT_VERSION}
            ${PROJECT_BINARY_DIR}/package)
  add_dependencies(wheel cdnasim_core)
endif()
