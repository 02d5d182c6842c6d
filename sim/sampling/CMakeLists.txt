cdnasim_layer(sampling USES exec engine)
