cdnasim_tests(robustness cdnasim_analysis ${ZSTD_LIBRARY})
add_dependencies(test_robustness cdnasim)
