find_package(simdjson REQUIRED)
cdnasim_layer(formats USES result load launch FOLDERS saved counters thread_trace
  LIBRARIES csv sqlite3 z simdjson::simdjson zstd)
