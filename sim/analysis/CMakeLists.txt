cdnasim_layer(analysis USES sampling generate trace LIBRARIES TBB::tbb)
