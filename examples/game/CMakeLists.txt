# A game's whole build. Copy this folder anywhere, then:
#   cmake -B build -DCMAKE_PREFIX_PATH=<where libphysics is installed> && cmake --build build && build/game
cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES C)

if(NOT TARGET physics::physics)
    find_package(physics 0.2 REQUIRED)
endif()

add_executable(game game.c level.c main.c script.c)
target_link_libraries(game PRIVATE physics::physics)

find_package(glfw3 QUIET)
find_package(OpenGL QUIET)
if(TARGET glfw AND TARGET OpenGL::GL)
    target_sources(game PRIVATE draw.c window.c)
    target_link_libraries(game PRIVATE glfw OpenGL::GL)
    target_compile_definitions(game PRIVATE GAME_HAS_WINDOW)
else()
    message(STATUS "GLFW or OpenGL was not found, so the game can only replay scripts, with --headless")
endif()
