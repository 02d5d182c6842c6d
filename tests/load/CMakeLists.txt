find_package(ZLIB REQUIRED)
cdnasim_tests(load cdnasim_load ZLIB::ZLIB ${ZSTD_LIBRARY})
