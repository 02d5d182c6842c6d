cdnasim_layer(analysis USES exec engine generate LIBRARIES TBB::tbb)
