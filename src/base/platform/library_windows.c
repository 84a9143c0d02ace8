#include "base/platform/library.h"

#ifdef _WIN32

#include <stdio.h>
#include <windows.h>

/* The absolute path as UTF-16, with the backslashes that LoadLibraryExW insists on. */
static bool to_native_path(const char *path, wchar_t native[PHYI_PATH_CAPACITY]) {
    wchar_t wide[PHYI_PATH_CAPACITY];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, PHYI_PATH_CAPACITY)) {
        return false;
    }
    const DWORD length = GetFullPathNameW(wide, PHYI_PATH_CAPACITY, native, NULL);
    return length > 0 && length < PHYI_PATH_CAPACITY;
}

phyi_library *phyi_library_open(const char *path, char *reason, size_t reason_capacity) {
    /* The engine's DLLs are sought beside the backend and the program, never in the working folder. */
    const DWORD search = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
    wchar_t native[PHYI_PATH_CAPACITY];
    HMODULE library = to_native_path(path, native) ? LoadLibraryExW(native, NULL, search) : NULL;
    if (!library) {
        snprintf(reason, reason_capacity, "%s: Windows error %lu", path, GetLastError());
    }
    return (phyi_library *)library;
}

void phyi_library_close(phyi_library *library) {
    FreeLibrary((HMODULE)library);
}

phyi_library_fn phyi_library_function(phyi_library *library, const char *name) {
    return (phyi_library_fn)GetProcAddress((HMODULE)library, name);
}

bool phyi_library_own_path(char path[PHYI_PATH_CAPACITY]) {
    static const wchar_t inside_this_file = 0;
    const DWORD by_address = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE module;
    wchar_t wide[PHYI_PATH_CAPACITY];
    return GetModuleHandleExW(by_address, &inside_this_file, &module) &&
           GetModuleFileNameW(module, wide, PHYI_PATH_CAPACITY) &&
           WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, PHYI_PATH_CAPACITY, NULL, NULL);
}

static bool is_separator(char character) {
    return character == '/' || character == '\\';
}

bool phyi_path_is_absolute(const char *path) {
    const bool on_network = is_separator(path[0]) && is_separator(path[1]);
    return on_network || (path[0] != '\0' && path[1] == ':' && is_separator(path[2]));
}

bool phyi_path_exists(const char *path) {
    wchar_t native[PHYI_PATH_CAPACITY];
    return to_native_path(path, native) && GetFileAttributesW(native) != INVALID_FILE_ATTRIBUTES;
}

#endif
