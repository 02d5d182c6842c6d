cdnasim_layer(run USES load sampling analysis)
