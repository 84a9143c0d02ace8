name: libphysics
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libmujoco=3.12
  - bullet-cpp=3.25
  - libcoacd=1.0
  - qhull
  - xxhash
  - cmocka
  - glfw
  - jansson
  - libpng
  - expat
  - zlib
  - assimp
  - draco
  - meshoptimizer
  - imgui
