cdnasim_tests(cdnasim_tools)
add_dependencies(test_hip cdnasim)
target_compile_definitions(test_hip PRIVATE CDNASIM="$<TARGET_FILE:cdnasim>")
