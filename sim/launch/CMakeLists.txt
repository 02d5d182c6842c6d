cdnasim_layer(launch USES support LIBRARIES tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json)
