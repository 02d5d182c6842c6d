find_package(CLI11 REQUIRED)
cdnasim_layer(options USES tools LIBRARIES CLI11::CLI11)
