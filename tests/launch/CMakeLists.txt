cdnasim_tests(launch cdnasim_launch)
