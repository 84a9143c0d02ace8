#define _GNU_SOURCE /* asks glibc for dladdr1 */

#include "base/platform/library.h"

#ifndef _WIN32

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <link.h>
#endif

phyi_library *phyi_library_open(const char *path, char *reason, size_t reason_capacity) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(reason, reason_capacity, "%s", dlerror());
    }
    return library;
}

void phyi_library_close(phyi_library *library) {
    dlclose(library);
}

phyi_library_fn phyi_library_function(phyi_library *library, const char *name) {
    /* ISO C has no cast from an object pointer to a function pointer; POSIX guarantees that they are alike. */
    void *address = dlsym(library, name);
    phyi_library_fn function;
    memcpy(&function, &address, sizeof function);
    return function;
}

static char own_path[PHYI_PATH_CAPACITY];

/* Runs as this code is loaded: the loader's name for a file may be relative, and the game may change folder. */
__attribute__((constructor)) static void remember_own_path(void) {
    Dl_info info;
    if (!dladdr(own_path, &info)) {
        return;
    }
    const char *name = info.dli_fname;
#ifdef __GLIBC__
    /* For the program itself glibc gives argv[0], which need not be a path. */
    struct link_map *file = NULL;
    if (dladdr1(own_path, &info, (void **)&file, RTLD_DL_LINKMAP) && file->l_name[0] == '\0') {
        name = "/proc/self/exe";
    }
#endif
    if (!realpath(name, own_path)) {
        own_path[0] = '\0';
    }
}

bool phyi_library_own_path(char path[PHYI_PATH_CAPACITY]) {
    memcpy(path, own_path, PHYI_PATH_CAPACITY);
    return path[0] != '\0';
}

bool phyi_path_is_absolute(const char *path) {
    return path[0] == '/';
}

bool phyi_path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

#endif
