cdnasim_layer(generate USES isa)
