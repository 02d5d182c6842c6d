if(NOT TARGET cdnasim-measure OR CDNASIM_NVIDIA)
  return()
endif()

cdnasim_tests(cdnasim_runner)
add_dependencies(test_runner cdnasim cdnasim-measure)
target_compile_definitions(test_runner PRIVATE CDNASIM="$<TARGET_FILE:cdnasim>" MEASURE="$<TARGET_FILE:cdnasim-measure>")
