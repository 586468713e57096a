# A user's project. LANGUAGES and SOURCES say what to build; with URL, Orthant is fetched.
cmake_minimum_required(VERSION 3.24)
project(Consumer LANGUAGES ${LANGUAGES})

if(URL)
  include(FetchContent)
  FetchContent_Declare(Orthant GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(Orthant)
else()
  find_package(Orthant 0.1 REQUIRED)
endif()

add_executable(app ${SOURCES})
target_link_libraries(app PRIVATE Orthant::optimize)

add_executable(threaded ${SOURCES})
target_link_libraries(threaded PRIVATE Orthant::parallel)
