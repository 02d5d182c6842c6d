cdnasim_tests(exec cdnasim_exec cdnasim_load)
