cdnasim_layer(tools USES run formats
  FOLDERS banks check/undefined check/unused check/order check inspect profile layout replay compare validate study
    grid schedule/python schedule/generate schedule)
