physics_needs("the physics command" physics::gltf Jansson::Jansson)
file(GLOB sources CONFIGURE_DEPENDS *.c)
physics_add_program(physics_command INSTALL OUTPUT_NAME physics SOURCES ${sources}
    LINK scenes physics::gltf Jansson::Jansson)

get_property(backends GLOBAL PROPERTY PHYSICS_BACKENDS)
list(PREPEND backends builtin) # the default comes first
list(REMOVE_DUPLICATES backends)
list(TRANSFORM backends REPLACE "(.+)" "\"\\1\",")
string(JOIN "" backends ${backends})
target_compile_definitions(physics_command PRIVATE "PHYSICS_BACKEND_NAMES=${backends}")

foreach(part IN ITEMS robot decompose)
    if(TARGET physics::${part})
        string(TOUPPER ${part} name)
        target_link_libraries(physics_command PRIVATE physics::${part})
        target_compile_definitions(physics_command PRIVATE PHYSICS_HAS_${name})
    endif()
endforeach()

add_subdirectory(view)
