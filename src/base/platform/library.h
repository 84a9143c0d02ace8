/* Shared libraries, loaded while the program runs. Paths are UTF-8. */
#ifndef PHYSICS_BASE_PLATFORM_LIBRARY_H
#define PHYSICS_BASE_PLATFORM_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

#ifdef _WIN32
#define PHYI_LIBRARY_SUFFIX ".dll"
#define PHYI_FOLDER_SEPARATORS "/\\"
#define PHYI_PATH_LIST_SEPARATOR ";"
#else
#ifdef __APPLE__
#define PHYI_LIBRARY_SUFFIX ".dylib"
#else
#define PHYI_LIBRARY_SUFFIX ".so"
#endif
#define PHYI_FOLDER_SEPARATORS "/"
#define PHYI_PATH_LIST_SEPARATOR ":"
#endif

/* Bytes in the longest path, with its terminator. */
#define PHYI_PATH_CAPACITY 4096

typedef struct phyi_library phyi_library;
typedef void (*phyi_library_fn)(void);

/* Loads the file at `path`, which names a folder too. On failure, returns NULL and writes the system's reason. */
phyi_library *phyi_library_open(const char *path, char *reason, size_t reason_capacity);
void phyi_library_close(phyi_library *library);

/* An exported function, to be cast to its own type, or NULL. */
phyi_library_fn phyi_library_function(phyi_library *library, const char *name);

/* The absolute path of the file that holds this code: libphysics, or the program that it is linked into. */
bool phyi_library_own_path(char path[PHYI_PATH_CAPACITY]);

bool phyi_path_is_absolute(const char *path);
bool phyi_path_exists(const char *path);

#endif
