cdnasim_tests(engine cdnasim_engine)
