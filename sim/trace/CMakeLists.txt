cdnasim_layer(trace USES isa load launch LIBRARIES csv)
