cdnasim_layer(isa USES model)
