cmake_minimum_required(VERSION 3.25)
project(best_hits LANGUAGES CXX)

if(NOT TARGET shardblast::shardblast)
  find_package(shardblast 0.1 REQUIRED)
endif()
add_executable(best_hits best_hits.cpp)
target_link_libraries(best_hits PRIVATE shardblast::shardblast)
