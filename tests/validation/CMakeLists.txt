cdnasim_tests(validation cdnasim_analysis)
add_dependencies(test_validation cdnasim)
target_compile_definitions(test_validation PRIVATE CDNASIM="$<TARGET_FILE:cdnasim>")
