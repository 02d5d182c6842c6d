cdnasim_layer(exec USES result launch LIBRARIES TBB::tbb)
