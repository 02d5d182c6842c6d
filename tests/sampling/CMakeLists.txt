cdnasim_tests(sampling cdnasim_analysis)
target_compile_definitions(test_sampling PRIVATE PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")
