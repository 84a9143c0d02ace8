/* Checked reading of a document's members. `object` may be NULL, and a member that is null counts as absent. A member
 * of the wrong type fails the load, with its JSON pointer as the place. */
#ifndef PHYSICS_IO_GLTF_VALUES_H
#define PHYSICS_IO_GLTF_VALUES_H

#include "io/gltf/reader.h"

/* `key` may be NULL, for the object or array itself. */
_Noreturn void gltf_fail(const gltf_reader *reader, const json_t *object, const char *key, const char *format, ...)
    PHYI_PRINTF(4, 5);

bool gltf_has(const json_t *object, const char *key);
void gltf_require(const gltf_reader *reader, const json_t *object, const char *key);

/* These give NULL for an absent member. */
const json_t *gltf_object(const gltf_reader *reader, const json_t *object, const char *key);
const json_t *gltf_extension(const gltf_reader *reader, const json_t *object, const char *name);
const json_t *gltf_array(const gltf_reader *reader, const json_t *object, const char *key);
const char *gltf_string(const gltf_reader *reader, const json_t *object, const char *key);

/* These give `fallback`, or false, for an absent member. A size is a whole number that is not negative. */
bool gltf_flag(const gltf_reader *reader, const json_t *object, const char *key);
float gltf_number(const gltf_reader *reader, const json_t *object, const char *key, float fallback);
float gltf_not_negative(const gltf_reader *reader, const json_t *object, const char *key, float fallback);
size_t gltf_size(const gltf_reader *reader, const json_t *object, const char *key, size_t fallback);
phy_vec3 gltf_vector(const gltf_reader *reader, const json_t *object, const char *key, phy_vec3 fallback);
phy_quat gltf_rotation(const gltf_reader *reader, const json_t *object, const char *key);

/* Stores an array of exactly `count` numbers, and returns whether it is there. */
bool gltf_numbers(const gltf_reader *reader, const json_t *object, const char *key, float *out, size_t count);

/* An index below `count`, or IMPORT_NONE. `what` names the things counted. */
size_t gltf_index(const gltf_reader *reader, const json_t *object, const char *key, size_t count, const char *what);

/* The object that a member indexes in the array `owner[list]`, or NULL. */
const json_t *gltf_reference(const gltf_reader *reader, const json_t *object, const char *key, const json_t *owner,
                             const char *list);

/* The position of a string among `choices`, which end in NULL, or IMPORT_NONE. */
size_t gltf_choice(const gltf_reader *reader, const json_t *object, const char *key, const char *const *choices);

/* The same for an element of an array. */
const json_t *gltf_object_at(const gltf_reader *reader, const json_t *array, size_t position);
const char *gltf_string_at(const gltf_reader *reader, const json_t *array, size_t position);
float gltf_number_at(const gltf_reader *reader, const json_t *array, size_t position);
size_t gltf_index_at(const gltf_reader *reader, const json_t *array, size_t position, size_t count, const char *what);

#endif
