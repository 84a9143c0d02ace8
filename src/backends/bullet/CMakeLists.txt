physics_needs("the Bullet backend" Bullet::Bullet)
physics_add_backend(bullet DESCRIPTION "The Bullet backend of libphysics" LINK Bullet::Bullet)

# Only this file may hold AVX2 instructions; it is called where the processor has them. Windows is left out because GCC
# does not align its stack there for 32-byte vectors.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND NOT WIN32)
    set_source_files_properties(kernel_avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
    target_compile_definitions(physics_bullet_objects PRIVATE PHY_BULLET_AVX2)
endif()
