cdnasim_layer(report USES tools FOLDERS pictures . html)
