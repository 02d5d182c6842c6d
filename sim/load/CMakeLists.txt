cdnasim_layer(load USES isa LIBRARIES nlohmann_json::nlohmann_json)
