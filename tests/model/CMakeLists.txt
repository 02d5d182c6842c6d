cdnasim_tests(model cdnasim_isa)
