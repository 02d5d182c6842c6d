cdnasim_layer(exec USES result launch
  FOLDERS registers alu alu/rows matrix slice wave patterns memory host start . untimed
  LIBRARIES TBB::tbb)
