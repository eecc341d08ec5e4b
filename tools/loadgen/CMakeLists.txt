add_executable(loadgen client.cpp main.cpp plan.cpp reply_reader.cpp tally.cpp)
target_link_libraries(loadgen PRIVATE web::epoll CLI11::CLI11)
