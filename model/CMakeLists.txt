cdnasim_layer(model USES support FOLDERS machine core lds memory LIBRARIES tomlplusplus::tomlplusplus)
