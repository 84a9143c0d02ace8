#include "io/gltf/values.h"

#include "base/values.h"
#include "io/common/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Where a value lies: under a key of an object, or with no key at a position of an array. */
typedef struct slot {
    const json_t *owner;
    const char *key;
    size_t position;
} slot;

/* Jansson's values have no parent links, so a value's JSON pointer is found by search, once, when the load fails. It is
 * written after the first `length` bytes of `path`. */
static bool find_pointer(json_t *from, const json_t *wanted, char path[IMPORT_PLACE_SIZE], size_t length) {
    if (from == wanted) {
        path[length] = 0;
        return true;
    }
    const char *key;
    json_t *child;
    size_t position;
    json_object_foreach(from, key, child) {
        snprintf(path + length, IMPORT_PLACE_SIZE - length, "/%s", key);
        if (find_pointer(child, wanted, path, strlen(path))) {
            return true;
        }
    }
    json_array_foreach(from, position, child) {
        snprintf(path + length, IMPORT_PLACE_SIZE - length, "/%zu", position);
        if (find_pointer(child, wanted, path, strlen(path))) {
            return true;
        }
    }
    return false;
}

_Noreturn void gltf_fail(const gltf_reader *reader, const json_t *object, const char *key, const char *format, ...) {
    char path[IMPORT_PLACE_SIZE] = "", cause[IMPORT_MESSAGE_SIZE];
    find_pointer(reader->document, object, path, 0);
    import_at(reader->job, "%s%s%s", path, key ? "/" : "", key ? key : "");
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    import_fail(reader->job, PHY_ERROR_FORMAT, "%s", cause);
}

static const json_t *value_in(slot where) {
    return where.key ? json_object_get(where.owner, where.key) : json_array_get(where.owner, where.position);
}

static const char *describe(import_job *job, const json_t *value) {
    if (json_is_number(value)) {
        return import_format(job, "%.10g", json_number_value(value));
    }
    if (json_is_string(value)) {
        return import_format(job, "\"%.60s\"", json_string_value(value));
    }
    if (json_is_array(value)) {
        return import_format(job, "an array of %zu", json_array_size(value));
    }
    return json_is_object(value) ? "an object" : json_is_true(value) ? "true" : json_is_false(value) ? "false" : "null";
}

static const json_t *expect(const gltf_reader *reader, slot where, bool holds, const char *rule) {
    if (!holds) {
        gltf_fail(reader, where.owner, where.key ? where.key : import_format(reader->job, "%zu", where.position),
                  "is %s, but must be %s", describe(reader->job, value_in(where)), rule);
    }
    return value_in(where);
}

bool gltf_has(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return value && !json_is_null(value);
}

void gltf_require(const gltf_reader *reader, const json_t *object, const char *key) {
    if (!gltf_has(object, key)) {
        gltf_fail(reader, object, key, "is missing");
    }
}

static const json_t *typed(const gltf_reader *reader, slot where, json_type type, const char *rule) {
    if (where.key && !gltf_has(where.owner, where.key)) {
        return NULL;
    }
    const json_t *value = value_in(where);
    return expect(reader, where, value && json_typeof(value) == type, rule);
}

const json_t *gltf_object(const gltf_reader *reader, const json_t *object, const char *key) {
    return typed(reader, (slot){object, key, 0}, JSON_OBJECT, "an object");
}

const json_t *gltf_object_at(const gltf_reader *reader, const json_t *array, size_t position) {
    return typed(reader, (slot){array, NULL, position}, JSON_OBJECT, "an object");
}

const json_t *gltf_extension(const gltf_reader *reader, const json_t *object, const char *name) {
    return gltf_object(reader, gltf_object(reader, object, "extensions"), name);
}

const json_t *gltf_array(const gltf_reader *reader, const json_t *object, const char *key) {
    return typed(reader, (slot){object, key, 0}, JSON_ARRAY, "an array");
}

const char *gltf_string(const gltf_reader *reader, const json_t *object, const char *key) {
    return json_string_value(typed(reader, (slot){object, key, 0}, JSON_STRING, "a string"));
}

const char *gltf_string_at(const gltf_reader *reader, const json_t *array, size_t position) {
    return json_string_value(typed(reader, (slot){array, NULL, position}, JSON_STRING, "a string"));
}

bool gltf_flag(const gltf_reader *reader, const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    expect(reader, (slot){object, key, 0}, !gltf_has(object, key) || json_is_boolean(value), "true or false");
    return json_is_true(value);
}

static double number_in(const gltf_reader *reader, slot where) {
    const json_t *value = value_in(where);
    expect(reader, where, json_is_number(value), "a number");
    return json_number_value(value);
}

static float ordinary_number_in(const gltf_reader *reader, slot where) {
    const double number = number_in(reader, where);
    expect(reader, where, fabs(number) <= PHYI_LARGEST, "no more than 1e12 in size");
    return (float)number;
}

/* Exporters write the largest float for "no limit", which is what a fallback of infinity stands for. */
float gltf_number(const gltf_reader *reader, const json_t *object, const char *key, float fallback) {
    const slot where = {object, key, 0};
    if (!gltf_has(object, key) ||
        (isinf(fallback) && copysign(1, fallback) * number_in(reader, where) > PHYI_LARGEST)) {
        return fallback;
    }
    return ordinary_number_in(reader, where);
}

float gltf_number_at(const gltf_reader *reader, const json_t *array, size_t position) {
    return ordinary_number_in(reader, (slot){array, NULL, position});
}

float gltf_not_negative(const gltf_reader *reader, const json_t *object, const char *key, float fallback) {
    const float amount = gltf_number(reader, object, key, fallback);
    expect(reader, (slot){object, key, 0}, amount >= 0, "0 or more");
    return amount;
}

static size_t size_in(const gltf_reader *reader, slot where) {
    const double number = number_in(reader, where);
    expect(reader, where, number >= 0 && number < UINT32_MAX && number == floor(number),
           "a whole number from 0 to 4294967294");
    return (size_t)number;
}

size_t gltf_size(const gltf_reader *reader, const json_t *object, const char *key, size_t fallback) {
    return gltf_has(object, key) ? size_in(reader, (slot){object, key, 0}) : fallback;
}

bool gltf_numbers(const gltf_reader *reader, const json_t *object, const char *key, float *out, size_t count) {
    const json_t *array = gltf_array(reader, object, key);
    if (array && json_array_size(array) != count) {
        gltf_fail(reader, object, key, "has %zu elements, but must have %zu", json_array_size(array), count);
    }
    for (size_t i = 0; array && i < count; i++) {
        out[i] = gltf_number_at(reader, array, i);
    }
    return array != NULL;
}

phy_vec3 gltf_vector(const gltf_reader *reader, const json_t *object, const char *key, phy_vec3 fallback) {
    float v[3] = {fallback.x, fallback.y, fallback.z};
    gltf_numbers(reader, object, key, v, 3);
    return phy_vec3_make(v[0], v[1], v[2]);
}

phy_quat gltf_rotation(const gltf_reader *reader, const json_t *object, const char *key) {
    float q[4] = {0, 0, 0, 1};
    gltf_numbers(reader, object, key, q, 4);
    const phy_quat rotation = phy_quat_make(q[0], q[1], q[2], q[3]);
    if (phy_quat_dot(rotation, rotation) == 0) {
        gltf_fail(reader, object, key, "is zero, but must be a unit quaternion");
    }
    return phy_quat_normalize(rotation);
}

static size_t index_in(const gltf_reader *reader, slot where, size_t count, const char *what) {
    const size_t index = size_in(reader, where);
    if (index >= count) {
        expect(reader, where, false, import_format(reader->job, "below %zu, the number of %s", count, what));
    }
    return index;
}

size_t gltf_index(const gltf_reader *reader, const json_t *object, const char *key, size_t count, const char *what) {
    return gltf_has(object, key) ? index_in(reader, (slot){object, key, 0}, count, what) : IMPORT_NONE;
}

size_t gltf_index_at(const gltf_reader *reader, const json_t *array, size_t position, size_t count, const char *what) {
    return index_in(reader, (slot){array, NULL, position}, count, what);
}

const json_t *gltf_reference(const gltf_reader *reader, const json_t *object, const char *key, const json_t *owner,
                             const char *list) {
    const json_t *array = gltf_array(reader, owner, list);
    const size_t index = gltf_index(reader, object, key, json_array_size(array), list);
    return index == IMPORT_NONE ? NULL : gltf_object_at(reader, array, index);
}

size_t gltf_choice(const gltf_reader *reader, const json_t *object, const char *key, const char *const *choices) {
    const char *text = gltf_string(reader, object, key);
    if (!text) {
        return IMPORT_NONE;
    }
    for (size_t i = 0; choices[i]; i++) {
        if (strcmp(text, choices[i]) == 0) {
            return i;
        }
    }
    const char *rule = choices[0];
    for (size_t i = 1; choices[i]; i++) {
        rule = import_format(reader->job, "%s%s%s", rule, choices[i + 1] ? ", " : " or ", choices[i]);
    }
    gltf_fail(reader, object, key, "is \"%.60s\", but must be %s", text, rule);
}
