target_sources(convscope_ui PRIVATE lesson_gallery.cpp lesson_panel.cpp lesson_text.cpp)
