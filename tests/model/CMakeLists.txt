cdnasim_tests(cdnasim_isa)
