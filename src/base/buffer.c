#include "base/buffer.h"

#include "base/fail.h"

#include <stdlib.h>

phy_status phyi_buffer_reserve(phy_buffer *buffer, size_t capacity) {
    if (capacity <= buffer->capacity) {
        return PHY_OK;
    }
    const size_t room = capacity + capacity / 4; /* so that a slowly growing world rarely grows its buffer */
    void *data = room >= capacity ? realloc(buffer->data, room) : NULL;
    if (!data) {
        return phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "buffer: no memory for %zu bytes", capacity);
    }
    buffer->data = data;
    buffer->capacity = room;
    return PHY_OK;
}

void phy_buffer_free(phy_buffer *buffer) {
    if (buffer) {
        free(buffer->data);
        *buffer = (phy_buffer){0};
    }
}
