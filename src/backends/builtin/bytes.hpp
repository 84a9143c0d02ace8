// Writing and reading the records of a snapshot. A record must be trivially copyable and have no padding.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

namespace phy_builtin {

// Writes into room that was measured beforehand.
class Writer {
public:
    explicit Writer(void *bytes) : bytes_(static_cast<char *>(bytes)) {}

    template <typename T>
    void write(const T &record) {
        static_assert(std::is_trivially_copyable_v<T>);
        std::memcpy(bytes_ + size_, &record, sizeof record);
        size_ += sizeof record;
    }

    size_t size() const {
        return size_;
    }

private:
    char *bytes_;
    size_t size_ = 0;
};

// Reads bytes that are neither aligned nor trusted.
class Reader {
public:
    Reader(const void *bytes, size_t size) : next_(static_cast<const char *>(bytes)), left_(size) {}

    // False if too few bytes are left.
    template <typename T>
    [[nodiscard]] bool read(T &record) {
        static_assert(std::is_trivially_copyable_v<T>);
        if (left_ < sizeof record) {
            return false;
        }
        std::memcpy(&record, next_, sizeof record);
        next_ += sizeof record;
        left_ -= sizeof record;
        return true;
    }

    size_t left() const {
        return left_;
    }

private:
    const char *next_;
    size_t left_;
};

} // namespace phy_builtin
