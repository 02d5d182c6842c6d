find_package(ZLIB REQUIRED)
cdnasim_tests(cdnasim_load ZLIB::ZLIB ${ZSTD_LIBRARY})
