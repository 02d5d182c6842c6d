cdnasim_tests(grid cdnasim_analysis)
