find_package(simdjson REQUIRED)
cdnasim_layer(trace USES result load launch LIBRARIES csv z simdjson::simdjson zstd)
