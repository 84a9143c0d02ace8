physics_needs("the viewer's tests" physics_command glfw PNG::PNG physics::bullet physics::mujoco physics::decompose)

# What the keys and the mouse do needs no window.
set(command "${PROJECT_SOURCE_DIR}/tools/physics")
physics_add_program(test_view_session
    SOURCES test_session.c ${command}/command.c ${command}/stage.c ${command}/drives.c
            ${command}/view/camera.c ${command}/view/pane.c ${command}/view/session.c
    LINK scenes physics::gltf Jansson::Jansson cmocka::cmocka)
target_include_directories(test_view_session PRIVATE ${command})
physics_add_test(view.session test_view_session)

if(UNIX AND NOT APPLE AND NOT PHYSICS_SANITIZE)
    add_test(NAME view.no_display COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/no_display" $<TARGET_FILE:physics_command>)
endif()
