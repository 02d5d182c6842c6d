cdnasim_layer(engine USES isa trace LIBRARIES TBB::tbb)
