// bytes.h for C++: a snapshot as typed records. A record must be trivially copyable and have no padding.
#pragma once

#include "backends/support/bytes.h"

#include <type_traits>

namespace phyi {

class Writer {
public:
    explicit Writer(void *bytes) : writer_{static_cast<char *>(bytes), 0} {}

    template <typename T>
    void write(const T &record) {
        static_assert(std::is_trivially_copyable_v<T>);
        phyi_write_bytes(&writer_, &record, sizeof record);
    }

    size_t size() const {
        return writer_.size;
    }

private:
    phyi_byte_writer writer_;
};

class Reader {
public:
    Reader(const void *bytes, size_t size) : reader_{static_cast<const char *>(bytes), size} {}

    // False if too few bytes are left.
    template <typename T>
    [[nodiscard]] bool read(T &record) {
        static_assert(std::is_trivially_copyable_v<T>);
        return phyi_read_bytes(&reader_, &record, sizeof record);
    }

    size_t left() const {
        return reader_.left;
    }

private:
    phyi_byte_reader reader_;
};

} // namespace phyi
