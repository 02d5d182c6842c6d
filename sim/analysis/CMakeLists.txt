cdnasim_layer(analysis USES exec FOLDERS . hazards chains findings)
