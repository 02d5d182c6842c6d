find_package(simdjson REQUIRED)
cdnasim_layer(trace USES isa load launch LIBRARIES csv z simdjson::simdjson zstd)
