cdnasim_tests(cdnasim_support TBB::tbb)
