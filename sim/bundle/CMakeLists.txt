find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
cdnasim_layer(bundle USES support)
target_link_libraries(cdnasim_bundle PRIVATE ZLIB::ZLIB ${ZSTD_LIBRARY})
