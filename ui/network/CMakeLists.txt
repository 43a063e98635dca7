target_sources(convscope_ui PRIVATE layers_model.cpp overview_area.cpp prediction_panel.cpp thumbnail.cpp)
