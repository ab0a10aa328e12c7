cmake_minimum_required(VERSION 3.16)
project(ask LANGUAGES CXX)

find_package(symdb 0.1 REQUIRED)
add_executable(ask ask.cc)
target_link_libraries(ask PRIVATE symdb::symdb)
