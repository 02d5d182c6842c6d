cdnasim_layer(tools USES run formats
  FOLDERS banks check inspect profile layout replay compare validate study grid schedule/python schedule/generate schedule)
