cdnasim_tests(cdnasim_exec)
