/* Reading and writing little-endian fields. A codec has a direction, so one function describes a record for both. */
#ifndef PHYSICS_CORE_SNAPSHOT_CODEC_H
#define PHYSICS_CORE_SNAPSHOT_CODEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "snapshots are little-endian, and their fields are copied as they lie in memory"
#endif

typedef struct phyi_codec {
    unsigned char *at, *end; /* the bytes are not changed while reading */
    uint32_t version;        /* of the format */
    bool reading;
    bool overrun; /* from then on, reads give zeros */
} phyi_codec;

static inline size_t phyi_codec_left(const phyi_codec *codec) {
    return (size_t)(codec->end - codec->at);
}

/* Steps over `size` bytes and returns where they start; NULL if there are not that many. */
static inline unsigned char *phyi_codec_span(phyi_codec *codec, uint64_t size) {
    if (size > phyi_codec_left(codec)) {
        codec->overrun = true;
        codec->at = codec->end;
        return NULL;
    }
    codec->at += size;
    return codec->at - size;
}

static inline void phyi_serialize_bytes(phyi_codec *codec, void *value, size_t size) {
    const bool reading = codec->reading, fits = size <= phyi_codec_left(codec);
    unsigned char *bytes = phyi_codec_span(codec, size);
    if (fits && reading) {
        memcpy(value, bytes, size);
    } else if (fits) {
        memcpy(bytes, value, size);
    } else if (reading) {
        memset(value, 0, size);
    }
}

/* A number, an enum, or a public struct of numbers with no padding. `size` pins the format: it fails to compile if the
 * field's type ever changes. */
#define PHYI_SERIALIZE(codec, field, size)                                                                             \
    do {                                                                                                               \
        _Static_assert(sizeof(field) == (size), "this changes the format of snapshots");                               \
        phyi_serialize_bytes(codec, &(field), size);                                                                   \
    } while (0)

/* One byte. */
static inline void phyi_serialize_flag(phyi_codec *codec, bool *flag) {
    uint8_t byte = *flag;
    PHYI_SERIALIZE(codec, byte, 1);
    if (codec->reading) {
        *flag = byte != 0;
    }
}

/* A flag, and then the field only if it differs from `fallback`. Most fields have their default value, and the time of
 * a rollback grows with the size of the snapshot. */
static inline void phyi_serialize_optional(phyi_codec *codec, void *field, const void *fallback, size_t size) {
    bool differs = !codec->reading && memcmp(field, fallback, size) != 0;
    phyi_serialize_flag(codec, &differs);
    if (differs) {
        phyi_serialize_bytes(codec, field, size);
    } else if (codec->reading) {
        memcpy(field, fallback, size);
    }
}

#define PHYI_SERIALIZE_OPTIONAL(codec, field, fallback, size)                                                          \
    do {                                                                                                               \
        _Static_assert(sizeof(field) == (size) && sizeof(fallback) == (size), "this changes the format of snapshots"); \
        phyi_serialize_optional(codec, &(field), &(fallback), size);                                                   \
    } while (0)

/* An optional field that came with version `first` of the format. In an earlier snapshot it reads as `fallback`. */
#define PHYI_SERIALIZE_SINCE(codec, first, field, fallback, size)                                                      \
    do {                                                                                                               \
        if ((codec)->version >= (first)) {                                                                             \
            PHYI_SERIALIZE_OPTIONAL(codec, field, fallback, size);                                                     \
        } else {                                                                                                       \
            (field) = (fallback);                                                                                      \
        }                                                                                                              \
    } while (0)

static inline void phyi_write_u32(phyi_codec *codec, uint32_t value) {
    PHYI_SERIALIZE(codec, value, 4);
}

static inline void phyi_write_u64(phyi_codec *codec, uint64_t value) {
    PHYI_SERIALIZE(codec, value, 8);
}

static inline uint32_t phyi_read_u32(phyi_codec *codec) {
    uint32_t value = 0;
    PHYI_SERIALIZE(codec, value, 4);
    return value;
}

static inline uint64_t phyi_read_u64(phyi_codec *codec) {
    uint64_t value = 0;
    PHYI_SERIALIZE(codec, value, 8);
    return value;
}

#endif
