cdnasim_layer(analysis USES exec engine generate trace LIBRARIES TBB::tbb)
