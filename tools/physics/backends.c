/* Finding backends, and physics backends. */
#include "backends.h"

#include <physics/physics.h>

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The build defines the macro as a list of quoted names, with "builtin" first. */
static const char *const built_backends[] = {PHYSICS_BACKEND_NAMES};

exit_code backend_open(const char *name, const phy_backend **backend) {
    *backend = phy_backend_load(name ? name : built_backends[0]);
    return *backend ? CODE_OK : command_fail(CODE_BACKEND, "%s; see physics backends", phy_last_error().message);
}

exit_code backends_open(const text_list *names, backend_list *backends) {
    const char *const *wanted = names->count ? names->items : built_backends;
    const size_t count = names->count ? names->count : COUNT_OF(built_backends);
    exit_code code = CODE_OK;
    backends->count = 0;
    do {
        code = backend_open(wanted[backends->count], &backends->items[backends->count]);
    } while (++backends->count < count && code == CODE_OK);
    return code;
}

static void add_if_it_loads(backend_list *backends, const char *name) {
    const phy_backend *backend = phy_backend_load(name);
    for (size_t i = 0; backend && i < backends->count; i++) {
        backend = strcmp(phy_backend_name(backends->items[i]), phy_backend_name(backend)) == 0 ? NULL : backend;
    }
    if (backend && backends->count < MAX_REPEATS) {
        backends->items[backends->count++] = backend;
    }
}

exit_code backends_open_all(const text_list *names, backend_list *backends) {
    const exit_code code = backends_open(names->count ? names : &(text_list){{built_backends[0]}, 1}, backends);
    if (code != CODE_OK) {
        return code;
    }
    for (size_t i = 0; i < COUNT_OF(built_backends); i++) {
        add_if_it_loads(backends, built_backends[i]);
    }
    for (const char *folder = getenv("PHYSICS_BACKEND_PATH"); folder && *folder; folder += *folder == ':') {
        const size_t length = strcspn(folder, ":");
        char pattern[4096];
        glob_t found = {0};
        snprintf(pattern, sizeof pattern, "%.*s/libphysics_*", (int)length, folder);
        if (*folder == '/' && glob(pattern, 0, NULL, &found) == 0) {
            for (size_t i = 0; i < found.gl_pathc; i++) {
                add_if_it_loads(backends, found.gl_pathv[i]);
            }
        }
        globfree(&found);
        folder += length;
    }
    return CODE_OK;
}

static void print_row(const char *label, const char *const *cells, size_t count) {
    printf("%-24s", label);
    for (size_t i = 0; i < count; i++) {
        printf("%-*s", i + 1 < count ? 16 : 0, cells[i]);
    }
    putchar('\n');
}

static void print_text_row(const backend_list *backends, const char *label, const char *(*text)(const phy_backend *)) {
    const char *cells[MAX_REPEATS];
    for (size_t i = 0; i < backends->count; i++) {
        cells[i] = text(backends->items[i]);
    }
    print_row(label, cells, backends->count);
}

/* `wanted` has one bit set. */
static void print_capability_row(const backend_list *backends, const char *label, phy_capabilities wanted) {
    const char *cells[MAX_REPEATS];
    for (size_t i = 0; i < backends->count; i++) {
        const phy_capabilities has = phy_backend_capabilities(backends->items[i], NULL);
        const bool offered =
            (has.features & wanted.features) || (has.shapes & wanted.shapes) || (has.joints & wanted.joints);
        cells[i] = offered ? "yes" : "no";
    }
    print_row(label, cells, backends->count);
}

static const char *accuracy_of(const phy_backend *backend) {
    return phy_accuracy_name(phy_backend_capabilities(backend, NULL).accuracy);
}

static const char *determinism_of(const phy_backend *backend) {
    return phy_determinism_name(phy_backend_capabilities(backend, NULL).determinism);
}

static void print_table(const backend_list *backends) {
    char label[32];
    print_text_row(backends, "backend", phy_backend_name);
    print_text_row(backends, "engine version", phy_backend_engine_version);
    print_text_row(backends, "determinism", determinism_of);
    print_text_row(backends, "accuracy", accuracy_of);
    for (uint64_t feature = 1; phy_feature_name(feature); feature <<= 1) {
        print_capability_row(backends, phy_feature_name(feature), (phy_capabilities){.features = feature});
    }
    for (phy_shape_type type = PHY_SPHERE; phy_shape_type_name(type); type++) {
        snprintf(label, sizeof label, "%s shapes", phy_shape_type_name(type));
        print_capability_row(backends, label, (phy_capabilities){.shapes = 1u << type});
    }
    for (phy_joint_type type = PHY_FIXED; phy_joint_type_name(type); type++) {
        snprintf(label, sizeof label, "%s joints", phy_joint_type_name(type));
        print_capability_row(backends, label, (phy_capabilities){.joints = 1u << type});
    }
}

exit_code command_backends(int argc, char **argv) {
    text_list names = {0};
    const command_option options[] = {
        {"backend", "NAME", "show this backend, by name or path, instead of all; may be repeated", .list = &names}};
    const command_syntax syntax = {"backends [OPTION]...",
                                   "Shows what each backend can do at its default settings.",
                                   options,
                                   COUNT_OF(options),
                                   {NULL}};
    exit_code code;
    backend_list backends;
    if (command_parse(&syntax, argc, argv, &code) && (code = backends_open(&names, &backends)) == CODE_OK) {
        print_table(&backends);
    }
    return code;
}
