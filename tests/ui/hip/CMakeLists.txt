cdnasim_tests(cdnasim_tools)
add_dependencies(test_hip cdnasim cdnasim_stand_in)
target_compile_definitions(test_hip PRIVATE CDNASIM="$<TARGET_FILE:cdnasim>")
