cdnasim_tests(cdnasim_tools)
add_dependencies(test_validate cdnasim)
target_compile_definitions(test_validate PRIVATE CDNASIM="$<TARGET_FILE:cdnasim>")
