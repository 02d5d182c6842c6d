cdnasim_layer(report USES tools)
