cdnasim_layer(exec USES isa launch)
