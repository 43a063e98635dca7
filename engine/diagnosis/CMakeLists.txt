target_sources(convscope_engine PRIVATE attempt.cpp causes.cpp diagnosis.cpp submissions.cpp whereabouts.cpp)
