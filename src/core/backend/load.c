/* phy_backend_load: finding a backend's shared library by name or by path, and loading it. */
#include "base/fail.h"
#include "base/platform/library.h"
#include "core/backend/contract.h"

#include <physics/backend.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEARCH_PATH_VARIABLE "PHYSICS_BACKEND_PATH"

enum {
    LONGEST_NAME = 64
};

typedef const phy_backend *(*entry_function)(void);

static const phy_backend *enter_library(phyi_library *library, const char *path) {
    const entry_function entry = (entry_function)phyi_library_function(library, PHY_BACKEND_ENTRY_NAME);
    if (!entry) {
        phyi_fail(PHY_ERROR_INVALID, "backend \"%s\": the library does not export " PHY_BACKEND_ENTRY_NAME, path);
        return NULL;
    }
    const phy_backend *backend = entry();
    if (!backend) {
        phyi_fail(PHY_ERROR_INVALID, "backend \"%s\": its " PHY_BACKEND_ENTRY_NAME " returned NULL", path);
        return NULL;
    }
    return phyi_backend_check(backend) == PHY_OK ? backend : NULL;
}

static const phy_backend *load_file(const char *path) {
    char reason[PHYI_MESSAGE_SIZE];
    phyi_library *library = phyi_library_open(path, reason, sizeof reason);
    if (!library) {
        phyi_fail(PHY_ERROR_INVALID, "backend \"%s\" cannot be loaded: %s", path, reason);
        return NULL;
    }
    const phy_backend *backend = enter_library(library, path);
    if (!backend) {
        phyi_library_close(library);
    }
    return backend;
}

/* The folder is the first `length` bytes of `folder`. A relative or empty one is skipped: it would resolve against the
 * working folder, which may hold files that the game does not trust. */
static bool find_in_folder(const char *folder, size_t length, const char *name, char path[PHYI_PATH_CAPACITY]) {
    if (length >= PHYI_PATH_CAPACITY) {
        return false;
    }
    const int written =
        snprintf(path, PHYI_PATH_CAPACITY, "%.*s/libphysics_%s" PHYI_LIBRARY_SUFFIX, (int)length, folder, name);
    return length > 0 && written < PHYI_PATH_CAPACITY && phyi_path_is_absolute(path) && phyi_path_exists(path);
}

static bool find_in_list(const char *folders, const char *name, char path[PHYI_PATH_CAPACITY]) {
    while (*folders) {
        const size_t length = strcspn(folders, PHYI_PATH_LIST_SEPARATOR);
        if (find_in_folder(folders, length, name, path)) {
            return true;
        }
        folders += length + (folders[length] != '\0');
    }
    return false;
}

/* The folder that holds libphysics, or "" if the system will not say. */
static void read_own_folder(char folder[PHYI_PATH_CAPACITY]) {
    size_t length = phyi_library_own_path(folder) ? strlen(folder) : 0;
    while (length > 0 && !strchr(PHYI_FOLDER_SEPARATORS, folder[--length])) {
    }
    folder[length] = '\0';
}

static const phy_backend *load_named(const char *name) {
    char own_folder[PHYI_PATH_CAPACITY];
    read_own_folder(own_folder);
    const char *folders = getenv(SEARCH_PATH_VARIABLE);

    char path[PHYI_PATH_CAPACITY];
    if (find_in_folder(own_folder, strlen(own_folder), name, path) || (folders && find_in_list(folders, name, path))) {
        return load_file(path);
    }
    phyi_fail(PHY_ERROR_INVALID,
              "backend \"%s\": there is no libphysics_%s" PHYI_LIBRARY_SUFFIX
              " in %s or in an absolute folder of " SEARCH_PATH_VARIABLE " (%s)",
              name, name, own_folder, folders ? folders : "not set");
    return NULL;
}

const phy_backend *phy_backend_load(const char *name_or_path) {
    if (!name_or_path) {
        phyi_fail(PHY_ERROR_INVALID, "backend: the name is NULL; give one such as \"builtin\", or a path");
        return NULL;
    }
    if (strpbrk(name_or_path, PHYI_FOLDER_SEPARATORS)) {
        return load_file(name_or_path);
    }
    const size_t length = strspn(name_or_path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    if (length == 0 || length > LONGEST_NAME || name_or_path[length] != '\0') {
        phyi_fail(PHY_ERROR_INVALID,
                  "backend \"%.200s\": a name is 1 to %d letters, digits, _ and -, and a path has a slash in it",
                  name_or_path, LONGEST_NAME);
        return NULL;
    }
    return load_named(name_or_path);
}
