cdnasim_layer(result USES isa)
