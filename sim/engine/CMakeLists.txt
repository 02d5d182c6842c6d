cdnasim_layer(engine USES result LIBRARIES TBB::tbb)
