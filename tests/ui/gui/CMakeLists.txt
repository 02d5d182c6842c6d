if(NOT TARGET cdnasim-gui)
  return()
endif()

find_package(X11 REQUIRED) # GLFW needs it too.
cdnasim_tests(cdnasim_gui test_trace_folder X11::X11)
add_dependencies(test_gui cdnasim-gui)

add_executable(cdnasim-gui-bench bench/main.cpp)
target_link_libraries(cdnasim-gui-bench PRIVATE cdnasim_gui)
