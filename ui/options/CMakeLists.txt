find_package(CLI11 REQUIRED)
cdnasim_layer(options USES report LIBRARIES CLI11::CLI11)
