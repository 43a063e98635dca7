target_sources(convscope_engine PRIVATE
    arithmetic.cpp builder.cpp constants.cpp feeding.cpp import.cpp layers.cpp rearranging.cpp)
