if(NOT TARGET cdnasim-gui)
  return()
endif()

find_package(X11 REQUIRED) # GLFW needs it too.
cdnasim_tests(gui cdnasim_gui X11::X11)
target_sources(test_gui PRIVATE ../replay/trace_folder.cpp)
add_dependencies(test_gui cdnasim-gui)

add_executable(cdnasim-gui-bench bench/main.cpp)
target_link_libraries(cdnasim-gui-bench PRIVATE cdnasim_gui)
