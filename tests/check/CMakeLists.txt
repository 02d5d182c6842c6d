cdnasim_tests(check cdnasim_analysis)
