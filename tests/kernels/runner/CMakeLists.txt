if(NOT TARGET cdnasim-measure OR CDNASIM_NVIDIA)
  return()
endif()

# The runner, linked against a stand-in for the HIP runtime. It is never installed.
add_executable(stand_in_measure ${PROJECT_SOURCE_DIR}/kernels/runner/main.cpp stand_in/hip_stand_in.cpp)
target_link_libraries(stand_in_measure PRIVATE cdnasim_runner)
set_target_properties(stand_in_measure PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

cdnasim_tests(cdnasim_runner)
add_dependencies(test_runner cdnasim cdnasim-measure stand_in_measure)
target_compile_definitions(test_runner PRIVATE CDNASIM="$<TARGET_FILE:cdnasim>"
  MEASURE="$<TARGET_FILE:cdnasim-measure>" STAND_IN_MEASURE="$<TARGET_FILE:stand_in_measure>")
