target_sources(convscope_engine PRIVATE causes.cpp diagnosis.cpp submissions.cpp whereabouts.cpp)
