cdnasim_layer(tools USES run formats
  FOLDERS banks check/undefined check/unused check/order check grid inspect profile layout replay compare validate
    study schedule/python schedule/generate schedule/loop schedule)
