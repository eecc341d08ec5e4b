add_executable(stage08_notes notes.cpp)
target_link_libraries(stage08_notes PRIVATE web::server)
course_pages(stage08_notes notes)
