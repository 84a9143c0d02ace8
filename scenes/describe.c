#include "scene.h"

#include <stdio.h>
#include <string.h>

scene_text scene_describe(const scene_type *type) {
    scene_text line = {""};
    size_t used = 0;
    for (const char *next = type->description; *next && used + sizeof "-2147483648" < sizeof line.text;) {
        if (strncmp(next, "size ", 5) == 0 || strncmp(next, "Size ", 5) == 0) {
            used += (size_t)snprintf(line.text + used, sizeof line.text - used, "%d", type->default_size);
            next += strlen("size");
        } else {
            line.text[used++] = *next++;
        }
    }
    return line;
}
