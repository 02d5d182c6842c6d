cdnasim_layer(model USES support LIBRARIES tomlplusplus::tomlplusplus)
