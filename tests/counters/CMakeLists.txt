cdnasim_tests(counters cdnasim_trace)
