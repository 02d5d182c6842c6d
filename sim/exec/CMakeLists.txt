cdnasim_layer(exec USES result launch)
