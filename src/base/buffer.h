/* The byte buffers that a caller owns and the library fills. */
#ifndef PHYSICS_BASE_BUFFER_H
#define PHYSICS_BASE_BUFFER_H

#include <physics/error.h>

/* Makes room in a caller's buffer, keeping its contents. It records its failure. */
phy_status phyi_buffer_reserve(phy_buffer *buffer, size_t capacity);

#endif
