cdnasim_tests(cdnasim_tools)
target_compile_definitions(test_analysis PRIVATE PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")
