/* For a plain cmocka program that is run once for each backend. */
#ifndef TESTS_BACKEND_ARGUMENT_H
#define TESTS_BACKEND_ARGUMENT_H

#include <physics/capabilities.h>

#include <stdio.h>
#include <stdlib.h>

/* The backend that the first argument names. Without one, the program ends. */
static inline const phy_backend *backend_from_arguments(int argc, char **argv) {
    const phy_backend *backend = argc > 1 ? phy_backend_load(argv[1]) : NULL;
    if (!backend) {
        fprintf(stderr, "usage: %s BACKEND. %s\n", argv[0], phy_last_error().message);
        exit(EXIT_FAILURE);
    }
    return backend;
}

#endif
